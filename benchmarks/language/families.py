"""Makes small decoders of other families with random weights, and compares with ONNX Runtime.

python benchmarks/language/families.py FOLDER
"""

import importlib
import subprocess
import sys
from pathlib import Path

import numpy as np
from decoders import load

tokenizers, torch, transformers = map(
    importlib.import_module, ["tokenizers", "torch", "transformers"]
)

SIZES = {
    "vocab_size": 1000,
    "hidden_size": 320,
    "intermediate_size": 704,
    "num_hidden_layers": 3,
    "num_attention_heads": 10,
    "num_key_value_heads": 2,
    "max_position_embeddings": 4096,
    "pad_token_id": 0,
    "bos_token_id": 1,
    "eos_token_id": 2,
    "initializer_range": 0.06,
}
FAMILIES = {
    "qwen2": {},
    "qwen3": {"head_dim": 48},
    "gemma2": {"head_dim": 64, "sliding_window": 16},
    "phi3": {},
    "mistral": {"sliding_window": 24},
}
PROMPT_TOKENS = 70
STEPS = 8


def build(family: str, precision: str, folder: Path) -> Path:
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(family, **SIZES, **FAMILIES[family])
    original, built = folder / family, folder / f"{family}_{precision}"
    transformers.AutoModelForCausalLM.from_config(config).save_pretrained(original)
    # The builder copies a tokenizer, which nothing here uses.
    empty = tokenizers.Tokenizer(tokenizers.models.BPE())
    transformers.PreTrainedTokenizerFast(tokenizer_object=empty).save_pretrained(original)
    builder = [sys.executable, "-m", "onnxruntime_genai.models.builder", "-e", "cpu"]
    subprocess.run(
        [*builder, "-i", original, "-o", built, "-p", precision],
        check=True,
        stdout=subprocess.DEVNULL,
    )
    return built


def difference(folder: Path) -> float:
    """The largest over a prompt and some steps after it, as a share of the largest logit."""
    tokens = np.random.default_rng(0).integers(0, 1000, PROMPT_TOKENS + STEPS)
    runs = [(0, PROMPT_TOKENS), *((n, n + 1) for n in range(PROMPT_TOKENS, len(tokens)))]
    own, peers = (
        np.concatenate([step(tokens[first:end], first).copy() for first, end in runs])
        for step in [load("tenon", folder), load("onnxruntime", folder)]
    )
    return float(abs(own - peers).max() / abs(peers).max())


if __name__ == "__main__":
    print("| Family | `fp32` | `int4` |\n|---|--:|--:|")
    for name in FAMILIES:
        found = [difference(build(name, each, Path(sys.argv[1]))) for each in ["fp32", "int4"]]
        print(f"| `{name}` | {found[0]:.1e} | {found[1]:.1e} |", flush=True)
