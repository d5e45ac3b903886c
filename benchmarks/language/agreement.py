"""Compares a language model's greedy tokens and perplexity with ONNX Runtime's.

python benchmarks/language/agreement.py TEXT_FILE FOLDER...
"""

import importlib
import sys
from pathlib import Path

import numpy as np
from decoders import Step, load
from numpy.typing import NDArray

tokenizers = importlib.import_module("tokenizers")

PAGE_TOKENS = 768
PROMPT_TOKENS = 32
GREEDY_TOKENS = 64
HEADING = """\
| Weights | Greedy tokens that agree | Perplexity | ONNX Runtime's | Difference |
|---|--:|--:|--:|--:|"""


def greedy(step: Step, prompt: NDArray[np.int64]) -> list[int]:
    tokens = [int(step(prompt, 0)[-1].argmax())]
    while len(tokens) < GREEDY_TOKENS:
        tokens.append(int(step(np.array(tokens[-1:]), len(prompt) + len(tokens) - 1)[0].argmax()))
    return tokens


def perplexity(step: Step, page: NDArray[np.int64]) -> float:
    """Half of the page is a prompt, and the rest goes token by token."""
    half = len(page) // 2
    rows = [step(page[:half], 0).astype(float)]
    rows += [step(page[n : n + 1], n).astype(float) for n in range(half, len(page) - 1)]
    logits = np.concatenate(rows)
    logits -= logits.max(axis=1, keepdims=True)
    losses = np.log(np.exp(logits).sum(axis=1)) - logits[np.arange(len(logits)), page[1:]]
    return float(np.exp(losses.mean()))


def main(text: Path, folders: list[Path]) -> None:
    print(HEADING)
    for folder in folders:
        tokenizer = tokenizers.Tokenizer.from_file(str(folder / "tokenizer.json"))
        page = np.array(tokenizer.encode(text.read_text(encoding="utf-8")).ids[:PAGE_TOKENS])
        steps = [load(engine, folder) for engine in ["tenon", "onnxruntime"]]
        tokens = [greedy(step, page[:PROMPT_TOKENS]) for step in steps]
        same = np.equal(tokens[0], tokens[1]).cumprod().sum()
        own, peers = (perplexity(step, page) for step in steps)
        print(
            f"| `{folder.name}` | {same} of {GREEDY_TOKENS} | {own:.3f} | {peers:.3f} "
            f"| {own / peers - 1:+.2%} |",
            flush=True,
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]), [*map(Path, sys.argv[2:])])
