"""Times the first call and the later calls from Python, beside the same loops under Numba.

    python benchmarks/loops/beside_numba.py benchmarks/loops/loops.tir [--only REGEX]

It needs the wheel and Numba. Both sides get the same source, on one thread, with the inputs of
beside_clang.py. Numba has fastmath, and NumPy's rules for division, which leave out a check.
"""

import argparse
import ast
import importlib
import re
import runpy
import statistics
import sys
import tempfile
import time
import timeit
from pathlib import Path
from typing import Any

import numpy as np
from as_c import parameters_of
from beside_clang import Arrays, agree, aligned_like, input_for

tenon = importlib.import_module("tenon")

# The first ten of loops.tir.
DEFAULT_COUNT = 10
SECONDS_PER_KERNEL = 1.0

FOR_TENON = "import tenon\nfrom tenon import T\n@tenon.jit\n"
FOR_NUMBA = "import numba\nimport numpy as np\n@numba.njit(fastmath=True, error_model='numpy')\n"
TRIVIAL = """
def trivial(X: T.Buffer(("n",)), Y: T.Buffer(("n",))):
    for i in range(X.shape[0]):
        Y[i] = X[i] + 1.0
"""


class AsNumpy(ast.NodeTransformer):
    """Spells a script's function as Numba wants it. A bare float stays a float32."""

    def visit_arg(self, node: ast.arg) -> ast.AST:
        return ast.arg(node.arg)

    def visit_Constant(self, node: ast.Constant) -> ast.AST:
        is_float = isinstance(node.value, float)
        return ast.parse(f"np.float32({node.value!r})", mode="eval").body if is_float else node

    def visit_For(self, node: ast.For) -> ast.AST:
        if not (isinstance(node.iter, ast.Call) and ast.unparse(node.iter.func) == "T.grid"):
            return self.generic_visit(node)
        names = node.target.elts if isinstance(node.target, ast.Tuple) else [node.target]
        body = node.body
        for name, extent in reversed(list(zip(names, node.iter.args, strict=True))):
            body = [ast.For(name, ast.Call(ast.Name("range"), [extent], []), body, [], lineno=0)]
        return self.generic_visit(body[0])

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        name = ast.unparse(node.func)
        if name == "T.alloc_buffer":
            dtype = ast.literal_eval(node.args[1]) if len(node.args) > 1 else "float32"
            return ast.Call(ast.Name("np.empty"), [node.args[0], ast.Name(f"np.{dtype}")], [])
        if name.startswith("T."):
            node.func = ast.Name(name[2:] if name in ("T.min", "T.max") else "np" + name[1:])
        return node


def both_sides(function: ast.FunctionDef, folder: Path) -> list[Any]:
    """The function under Numba, and under Tenon. Neither is compiled yet."""
    source = ast.unparse(function)
    texts = [FOR_NUMBA + ast.unparse(AsNumpy().visit(ast.parse(source))), FOR_TENON + source]
    kernels = []
    for side, text in enumerate(texts):
        path = folder / f"{function.name}_{side}.py"
        path.write_text(text)
        kernels.append(runpy.run_path(str(path))[function.name])
    return kernels


def measure(function: ast.FunctionDef, folder: Path) -> list[float]:
    """Milliseconds for the first call of each side, and then for a later one. Wrong is NaN."""
    random = np.random.default_rng(1)
    inputs = [input_for(each, random) for each in parameters_of(function)]
    arrays = [aligned_like(each) for each in inputs]

    def timed(kernel: Any) -> float:
        for array, values in zip(arrays, inputs, strict=True):
            array[...] = values
        start = time.perf_counter()
        kernel(*arrays)
        return 1000 * (time.perf_counter() - start)

    kernels = both_sides(function, folder)
    firsts = []
    results: list[Arrays] = []
    for kernel in kernels:
        firsts.append(timed(kernel))
        results.append([each.copy() for each in arrays])
    turns: list[list[float]] = []
    stop = time.perf_counter() + SECONDS_PER_KERNEL
    while len(turns) < 3 or time.perf_counter() < stop:
        turns.append([timed(kernel) for kernel in kernels])
    peer, own = (statistics.median(times) for times in zip(*turns, strict=True))
    return [*firsts, peer, own if agree(results[1], results[0]) else float("nan")]


def trivial_nanoseconds(folder: Path) -> list[float]:
    """The least time of a call on four elements. This also gets both compilers started."""
    (function,) = ast.parse(TRIVIAL).body
    assert isinstance(function, ast.FunctionDef)
    arrays = {"x": np.ones(4, np.float32), "y": np.ones(4, np.float32)}
    timers = [
        timeit.Timer("f(x, y)", globals={"f": f} | arrays) for f in both_sides(function, folder)
    ]
    turns = [[timer.timeit(10_000) * 1e5 for timer in timers] for _ in range(100)]
    return [min(times) for times in zip(*turns, strict=True)]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("script", type=Path)
    parser.add_argument("--only")
    args = parser.parse_args()
    module = ast.parse(args.script.read_text(encoding="utf-8"))
    functions = [each for each in module.body if isinstance(each, ast.FunctionDef)]
    chosen = [f for f in functions if args.only and re.search(args.only, f.name)]
    tenon.set_num_threads(1)

    ratios = []
    with tempfile.TemporaryDirectory() as folder:
        peer, own = trivial_nanoseconds(Path(folder))
        print(f"A trivial call takes {peer:.0f} ns with Numba, and {own:.0f} ns with Tenon.\n")
        print(
            "| Kernel | First call: Numba, ms | Tenon, ms | Ratio | Later: Numba, ms | Tenon, ms | Ratio |"
        )
        print("|---|--:|--:|--:|--:|--:|--:|")
        for function in chosen if args.only else functions[:DEFAULT_COUNT]:
            function.decorator_list = []
            peer_first, own_first, peer, own = measure(function, Path(folder))
            ratios.append((peer_first / own_first, peer / own))
            first = f"{peer_first:.0f} | {own_first:.0f} | **{ratios[-1][0]:.1f}**"
            later = f"{peer:.3g} | {own:.3g} | **{ratios[-1][1]:.2f}**"
            print(f"| `{function.name}` | {first} | {later} |", flush=True)
    means = np.exp(np.log(ratios).mean(axis=0))
    print(f"\nThe geometric means are {means[0]:.1f} and {means[1]:.2f}.")
    return int(np.isnan(means).any())


if __name__ == "__main__":
    sys.exit(main())
