"""Writes a language model in each precision, for ONNX Runtime and for llama.cpp.

python benchmarks/language/prepare.py LLAMA_CPP_SOURCE FOLDER
"""

import argparse
import ctypes
import importlib
import subprocess
import sys
from pathlib import Path

hub, llama = map(importlib.import_module, ["huggingface_hub", "llama_cpp"])

GGUF_TYPES = {"int4": llama.LLAMA_FTYPE_MOSTLY_Q4_0, "int8": llama.LLAMA_FTYPE_MOSTLY_Q8_0}


def quantize(source: Path, target: Path, kind: int) -> None:
    options = llama.llama_model_quantize_default_params()
    # Otherwise the last layer would keep more bits than the ONNX file's, and be slower.
    options.ftype, options.pure = kind, True
    if llama.llama_model_quantize(bytes(source), bytes(target), ctypes.byref(options)) != 0:
        sys.exit(f"cannot write {target}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("llama_cpp_source", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    options = parser.parse_args()
    original = options.folder / "hf"
    hub.snapshot_download(
        options.model, local_dir=original, allow_patterns=["*.json", "*.safetensors", "*.txt"]
    )
    for precision in ["fp32", *GGUF_TYPES]:
        builder = [sys.executable, "-m", "onnxruntime_genai.models.builder", "-e", "cpu"]
        output = options.folder / precision
        subprocess.run([*builder, "-i", original, "-o", output, "-p", precision], check=True)
    floats = options.folder / "fp32" / "model.gguf"
    converter = [sys.executable, options.llama_cpp_source / "convert_hf_to_gguf.py"]
    subprocess.run([*converter, original, "--outtype=f32", "--outfile", floats], check=True)
    for precision, kind in GGUF_TYPES.items():
        quantize(floats, options.folder / precision / "model.gguf", kind)


if __name__ == "__main__":
    main()
