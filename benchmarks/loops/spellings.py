"""Times the spellings of each job on one thread, in turns.

python benchmarks/loops/spellings.py bazel-bin/tenon benchmarks/loops/spellings.tir
"""

import ast
import itertools
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from as_c import parameters_of
from beside_clang import agree, aligned_like, by_tenon, input_for

TURNS = 200


def measure(tenon: str, script: str, spellings: list[ast.FunctionDef]) -> list[float]:
    """Median milliseconds. All work on the same memory, and must give the same result."""
    random = np.random.default_rng(1)
    inputs = [input_for(each, random) for each in parameters_of(spellings[0])]
    arrays = [aligned_like(each) for each in inputs]
    calls, results = [], []
    for function in spellings:
        shaped = [a.reshape(p.shape) for a, p in zip(arrays, parameters_of(function), strict=True)]
        with tempfile.TemporaryDirectory() as folder:
            command = [tenon, "build", script, "--func", function.name]
            calls.append(by_tenon(command, 1, Path(folder), shaped))
        for array, values in zip(arrays, inputs, strict=True):
            array[...] = values
        calls[-1]()
        results.append([each.copy() for each in arrays])
        if not agree(results[-1], results[0]):
            sys.exit(f"{function.name} gives another result than {spellings[0].name}")

    times = np.empty((TURNS, len(calls)))
    for turn, (n, call) in itertools.product(range(TURNS), enumerate(calls)):
        start = time.perf_counter()
        call()
        times[turn, n] = 1000 * (time.perf_counter() - start)
    return [float(each) for each in np.median(times, axis=0)]


def main(tenon: str, script: str) -> None:
    tree = ast.parse(Path(script).read_text(encoding="utf-8"))
    functions = [each for each in tree.body if isinstance(each, ast.FunctionDef)]
    print("| Spelling | ms | Over the fastest |\n|---|--:|--:|")
    for _, group in itertools.groupby(functions, lambda function: function.name.split("_")[0]):
        spellings = list(group)
        times = measure(tenon, script, spellings)
        for function, each in zip(spellings, times, strict=True):
            print(f"| `{function.name}` | {each:.3g} | {each / min(times):.2f} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
