"""Runs the operator tests of the `onnx` package through Tenon.

    pip install onnx==1.21
    python tests/onnx/operators.py bazel-bin/tenon [--only REGEX] [-- FLAGS FOR TENON]

A test counts if it uses the standard domain, only NumPy's bool, integer and float types, and no
random numbers. It passes, or is refused by name, or is one of the ERRATA, which do not count as
passed. Anything else is a fault, and fails this script.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, numpy_helper

REQUIRED_SHARE = 0.92
SECONDS_PER_RUN = 120
NUMPY_TYPES = {
    getattr(TensorProto, name)
    for name in ["BOOL", "FLOAT16", "FLOAT", "DOUBLE"]
    + [f"{sign}INT{bits}" for sign in ("", "U") for bits in (8, 16, 32, 64)]
}


# The values that these tests store are not what the standard says.
ERRATA = {
    r"test_qlinearmatmul_[23]D_int8_float(16|32)": "the stored values wrap, but must saturate",
    r"test_attention_.*qk_matmul_(softcap|bias(_[34]d_mask(_causal)?)?)": (
        "since ONNX 1.22, the softcap comes before the mask, and modes 1 and 2 are in that order"
    ),
}


def counts(folder: Path) -> bool:
    graph = onnx.load(folder / "model.onnx").graph
    types = {port.type.tensor_type.elem_type for port in [*graph.input, *graph.output]}
    is_random = re.search("training_dropout|bernoulli|random", folder.name)
    is_standard = all(node.domain in ("", "ai.onnx") for node in graph.node)
    return types <= NUMPY_TYPES and is_standard and not is_random


def difference(actual: np.ndarray, expected: np.ndarray) -> str:
    if (actual.dtype, actual.shape) != (expected.dtype, expected.shape):
        return f"{actual.dtype}{actual.shape}, not {expected.dtype}{expected.shape}"
    if expected.dtype.kind != "f":
        agrees = actual == expected
    else:
        # These are the package's own tolerances, but for a float16, which has only three digits.
        relative = 4e-3 if expected.dtype == np.float16 else 1e-3
        agrees = np.isclose(actual, expected, rtol=relative, atol=1e-6, equal_nan=True)
    return "" if agrees.all() else f"{actual[~agrees][:3]}, not {expected[~agrees][:3]}"


def run(tenon: list[str], folder: Path) -> tuple[str, str]:
    """Gives the verdict, and the reason for it."""
    graph = onnx.load(folder / "model.onnx").graph

    def stored(name: str) -> np.ndarray:
        return numpy_helper.to_array(onnx.load_tensor(folder / "test_data_set_0" / f"{name}.pb"))

    with tempfile.TemporaryDirectory() as place:
        command = [*tenon, str(folder / "model.onnx")]
        for i, port in enumerate(graph.input):
            np.save(f"{place}/in{i}.npy", stored(f"input_{i}"))
            command += ["--in", f"{port.name}={place}/in{i}.npy"]
        for i, port in enumerate(graph.output):
            command += ["--out", f"{port.name}={place}/out{i}.npy"]
        try:
            done = subprocess.run(
                command, capture_output=True, text=True, timeout=SECONDS_PER_RUN, check=False
            )
        except subprocess.TimeoutExpired:
            return "crashed", "out of time"
        message = " ".join(done.stderr.replace(f"{folder}/", "").split())
        # Vulkan's validation layer, if it is on, only prints what it finds.
        if complaint := re.search("Validation .*", done.stdout + done.stderr):
            return "crashed", complaint[0]
        if done.returncode != 0:
            names_it = any(f"({node.op_type})" in message for node in graph.node)
            return "refused" if done.returncode == 1 and names_it else "crashed", message
        for i, port in enumerate(graph.output):
            if problem := difference(np.load(f"{place}/out{i}.npy"), stored(f"output_{i}")):
                for pattern, reason in ERRATA.items():
                    if re.fullmatch(pattern, folder.name):
                        return "erratum", reason
                return "wrong", f"{port.name} is {problem}"
    return "passed", ""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tenon")
    parser.add_argument("flags", nargs="*")
    parser.add_argument("--only", default="")
    args = parser.parse_intermixed_args()

    everything = sorted((Path(onnx.__file__).parent / "backend/test/data/node").iterdir())
    folders = [each for each in everything if re.search(args.only, each.name) and counts(each)]
    verdicts: Counter[str] = Counter()
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = pool.map(lambda each: run([args.tenon, "run", *args.flags], each), folders)
        for folder, (verdict, reason) in zip(folders, results, strict=True):
            verdicts[verdict] += 1
            if reason:
                print(f"{verdict} {folder.name}: {reason}", flush=True)
    share = verdicts["passed"] / len(folders)
    print(f"{dict(verdicts)} of {len(folders)}: {share:.1%}")
    return int(share < REQUIRED_SHARE or verdicts["wrong"] + verdicts["crashed"] > 0)


if __name__ == "__main__":
    sys.exit(main())
