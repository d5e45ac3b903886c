"""Times each function of a script beside the same loops under a C++ compiler.

    python benchmarks/loops/beside_clang.py bazel-bin/tenon benchmarks/loops/loops.tir [--only REGEX]

The compiler is $CXX, or else clang++. Floats are in [0, 1), an array called `Index` is in
[0, 1000), and one called `Dominant` is symmetric with a large diagonal.
"""

import argparse
import ast
import ctypes
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from as_c import Array, as_c, parameters_of
from numpy.typing import NDArray

Arrays = list[NDArray[Any]]
Call = Callable[[], object]

PEER_FLAGS = ["-O3", "-march=native", "-ffast-math", "-std=c++20", "-fPIC", "-w"]
SECONDS_PER_KERNEL = 0.5
# Of an array's largest value. Both sides reorder sums, and the peer does much more.
TOLERANCE = 1e-3

unwrap = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


def input_for(array: Array, random: np.random.Generator) -> NDArray[Any]:
    if array.name == "Dominant":
        values = random.random(array.shape)
        return (values + values.T + 2 * len(values) * np.eye(len(values))).astype(array.dtype)
    if array.dtype.startswith("float"):
        return random.random(array.shape).astype(array.dtype)
    return random.integers(1000 if array.name == "Index" else 256, size=array.shape).astype(
        array.dtype
    )


def aligned_like(array: NDArray[Any]) -> NDArray[Any]:
    memory = np.empty(array.nbytes + 64, np.uint8)
    start = -memory.ctypes.data % 64
    return memory[start : start + array.nbytes].view(array.dtype).reshape(array.shape)


def by_peer(function: ast.FunctionDef, folder: Path, arrays: Arrays) -> Call:
    compiler, built = os.environ.get("CXX", "clang++"), str(folder / "peer")
    command = [compiler, *PEER_FLAGS, "-c", "-xc++", "-", "-o", f"{built}.o"]
    subprocess.run(command, input=as_c(function), text=True, check=True)
    # Linking with -ffast-math would change how the whole process treats denormals.
    subprocess.run([compiler, "-shared", f"{built}.o", "-o", f"{built}.so"], check=True)
    kernel = ctypes.CDLL(f"{built}.so").kernel
    pointers = [ctypes.c_void_p(each.ctypes.data) for each in arrays]
    return lambda: kernel(*pointers)


def by_tenon(command: list[str], threads: int, folder: Path, arrays: Arrays) -> Call:
    built = str(folder / f"tenon{threads}.so")
    subprocess.run([*command, f"--threads={threads}", "--symbol=kernel", "-o", built], check=True)
    library = ctypes.CDLL(built)
    library.TenonContextCreate.restype = ctypes.c_void_p
    capsules = [each.__dlpack__() for each in arrays]
    addresses = [library.TenonContextCreate(threads), *(unwrap(c, b"dltensor") for c in capsules)]
    kernel, pointers = library.kernel, [ctypes.c_void_p(each) for each in addresses]
    # The capsules own what the pointers point to.
    return lambda: capsules and kernel(*pointers)


def agree(actual: Arrays, expected: Arrays) -> bool:
    return all(
        np.abs(a - b.astype(float)).max() <= TOLERANCE * np.abs(b).max() * (b.dtype.kind == "f")
        for a, b in zip(actual, expected, strict=True)
    )


def measure(tenon: str, script: Path, function: ast.FunctionDef) -> list[float]:
    """Milliseconds for the peer, and for Tenon on one thread and on two. A wrong result is NaN."""
    random = np.random.default_rng(1)
    inputs = [input_for(each, random) for each in parameters_of(function)]
    arrays = [aligned_like(each) for each in inputs]

    def timed(call: Call, resets: bool = True) -> float:
        for array, values in zip(arrays, inputs, strict=True):
            if resets:
                array[...] = values
        start = time.perf_counter()
        call()
        return 1000 * (time.perf_counter() - start)

    with tempfile.TemporaryDirectory() as folder:
        command = [tenon, "build", str(script), "--func", function.name]
        calls = [by_peer(function, Path(folder), arrays)]
        calls += [by_tenon(command, threads, Path(folder), arrays) for threads in (1, 2)]
    results = []
    for call in calls:
        timed(call)
        results.append([each.copy() for each in arrays])

    # A kernel that changes its inputs needs them back before each call.
    timed(calls[-1], resets=False)
    resets = not all(map(np.array_equal, arrays, results[-1]))
    turns: list[list[float]] = []
    stop = time.perf_counter() + SECONDS_PER_KERNEL
    while len(turns) < 3 or time.perf_counter() < stop:
        # The first of two calls warms the caches for the second.
        turns.append([[timed(call, resets), timed(call, resets)][1] for call in calls])
    medians = [statistics.median(times) for times in zip(*turns, strict=True)]
    return [
        median if agree(result, results[0]) else float("nan")
        for median, result in zip(medians, results, strict=True)
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tenon")
    parser.add_argument("script", type=Path)
    parser.add_argument("--only", default="")
    args = parser.parse_args()

    print("| Kernel | Clang, ms | Tenon, ms | Ratio | On two threads, ms |\n|---|--:|--:|--:|--:|")
    ratios, total = [], 0.0
    for function in ast.parse(args.script.read_text(encoding="utf-8")).body:
        if isinstance(function, ast.FunctionDef) and re.search(args.only, function.name):
            peer, one, two = measure(args.tenon, args.script, function)
            ratios.append(peer / one)
            total += peer + one + two
            cells = f"{peer:.3g} | {one:.3g} | **{ratios[-1]:.2f}** | {two:.3g}"
            print(f"| `{function.name}` | {cells} |", flush=True)
    print(f"\nThe geometric mean is {np.exp(np.mean(np.log(ratios))):.2f}.")
    return int(np.isnan(total))


if __name__ == "__main__":
    sys.exit(main())
