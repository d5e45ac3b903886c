"""Compares the example's embeddings and its speed with ONNX Runtime's."""

import argparse
import importlib
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
from tokens import MODEL, fetch, tokenize

THREADS = 2
LEAST_COSINE = 0.9999
SHAPES = [(1, 16), (1, 128), (8, 128)]
TURN_SECONDS = 0.2
# Until the other side's threads have stopped spinning.
PAUSE_SECONDS = 0.15
SENTENCES = [
    "A tenon fits into a mortise.",
    "Hello!",
    "The ferry leaves at a quarter past six, unless the fog has not lifted by then.",
    "How do I multiply two matrices quickly?",
    "Der Zug nach Zürich fährt heute von Gleis 7.",
    "She sorted the seeds by colour, labelled each jar, and forgot all about them. " * 7,
]

Batch = list[list[int]]


class Tenon:
    def __init__(self, command: list[str]) -> None:
        pipe = subprocess.PIPE
        self.process = subprocess.Popen([*command, "--time"], stdin=pipe, stdout=pipe, text=True)
        self.compile_ms = float(self.words()[0])

    def words(self) -> list[str]:
        assert self.process.stdout
        line: str = self.process.stdout.readline()
        return line.split() or sys.exit("the example has failed")

    def encode(self, batch: Batch) -> tuple[Any, float]:
        """The embeddings, and the median milliseconds of one turn."""
        lines = [" ".join(map(str, ids)) for ids in batch]
        print(*lines, "", sep="\n", file=self.process.stdin, flush=True)
        return np.array([self.words() for _ in batch], float), float(self.words()[0])


class OnnxRuntime:
    def __init__(self, folder: Path) -> None:
        fetch("Xenova/all-MiniLM-L6-v2", folder, "onnx/model.onnx")
        runtime = importlib.import_module("onnxruntime")
        options = runtime.SessionOptions()
        options.intra_op_num_threads = THREADS
        self.session = runtime.InferenceSession(folder / "onnx/model.onnx", options)

    def encode(self, batch: Batch) -> tuple[Any, float]:
        """The same, but that its time leaves out the pooling."""
        length = max(map(len, batch))
        ids = np.array([each + [0] * (length - len(each)) for each in batch])
        mask = np.array([np.arange(length) < len(each) for each in batch], np.int64)
        inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        states = self.session.run(None, inputs)[0]
        times: list[float] = []
        while len(times) < 3 or sum(times) < TURN_SECONDS:
            start = time.perf_counter()
            self.session.run(None, inputs)
            times.append(time.perf_counter() - start)
        pooled = (states * mask[..., None]).sum(1) / mask.sum(1, keepdims=True)
        return pooled, statistics.median(times) * 1e3


def least_cosine(a: Any, b: Any) -> float:
    return float(((a * b).sum(1) / np.sqrt((a * a).sum(1) * (b * b).sum(1))).min())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="the built example")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--vulkan", action="store_true")
    parser.add_argument("--turns", type=int, default=9, help="0 only compares the embeddings")
    options = parser.parse_args()
    sentences = tokenize(MODEL, options.folder, SENTENCES)
    ours = Tenon([options.program, str(options.folder), *["--vulkan"] * options.vulkan])
    theirs = OnnxRuntime(options.folder)
    cosine = least_cosine(ours.encode(sentences)[0], theirs.encode(sentences)[0])
    print(f"Compiled in {ours.compile_ms / 1e3:.2f} s. The least cosine is {cosine:.9f}.\n")
    if not cosine >= LEAST_COSINE:
        sys.exit("the embeddings differ")
    if options.turns == 0:
        return
    print("| Batch × tokens | Tenon, ms | ONNX Runtime, ms | Ratio |\n|---|--:|--:|--:|")
    for count, length in SHAPES:
        batch = [(sentences[-1] * 2)[n : n + length] for n in range(count)]
        times: tuple[list[float], list[float]] = ([], [])
        for _ in range(options.turns):
            for side, own in zip((ours.encode, theirs.encode), times, strict=True):
                time.sleep(PAUSE_SECONDS)
                own.append(side(batch)[1])
        first, second = map(statistics.median, times)
        print(f"| {count} × {length} | {first:.3g} | {second:.3g} | {second / first:.2f} |")


if __name__ == "__main__":
    main()
