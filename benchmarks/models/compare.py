"""Checks whole models against ONNX Runtime, and times them beside it and OpenVINO.

    python benchmarks/models/compare.py bazel-bin/tenon FOLDER...

Each FOLDER has a model.onnx, and a NAME.npy for each of its inputs, as export.py writes them.
"""

import argparse
import contextlib
import importlib
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from engines import LOADERS, THREADS
from numpy.typing import NDArray
from turns import Engine

sys.path.append(str(Path(__file__).parent.parent / "suite"))
chart, runtime = map(importlib.import_module, ["chart", "onnxruntime"])

Outputs = list[NDArray[Any]]

# Of an output's largest value. Rounding to bytes amplifies any difference, so a quantized model
# is held to a cosine instead.
TOLERANCE = 1e-4
LEAST_COSINE = 0.99
# A child's peak memory starts from its parent's, so a small process stands between.
MEASURING = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)
HEADING = """\
| Model | Median, ms | Ratio | 90th percentile over median | First result, s | Peak, MB \
| Compiling, s and MB | Error |
|---|--:|--:|--:|--:|--:|--:|--:|"""


def prepare(tenon: str, folder: Path, scratch: Path, is_symbolic: bool) -> str:
    """Fills `scratch` for the engines, and gives the cost of Tenon's compilation."""
    session = runtime.InferenceSession(folder / "model.onnx")
    inputs = {port.name: np.load(folder / f"{port.name}.npy") for port in session.get_inputs()}
    (scratch / "inputs.json").write_text(json.dumps(list(inputs)), encoding="utf-8")
    np.savez(scratch / "expected.npz", *session.run(None, inputs))
    sizes = {
        f"-D{dimension or f'{port.name}.{d}'}={inputs[port.name].shape[d]}"
        for port in session.get_inputs()
        for d, dimension in enumerate(port.shape)
        if not isinstance(dimension, int) and not is_symbolic
    }
    del session
    command = [tenon, "build", str(folder / "model.onnx"), f"--threads={THREADS}", *sizes]
    command += ["--symbol=model", "-o", str(scratch / "model.so")]
    start = time.perf_counter()
    kibibytes = int(subprocess.check_output([sys.executable, "-S", "-c", MEASURING, *command]))
    return f"{time.perf_counter() - start:.1f}, {kibibytes * 1024 / 1e6:.0f}"


def agreement(actual: Outputs, expected: Outputs, is_quantized: bool) -> tuple[bool, str]:
    pairs = [(a.astype(float), b.astype(float)) for a, b in zip(actual, expected, strict=True)]
    if is_quantized:
        cosine = np.min([np.vdot(a, b) / np.linalg.norm(a) / np.linalg.norm(b) for a, b in pairs])
        return bool(cosine >= LEAST_COSINE), f"cosine {cosine:.4f}"
    error = np.max([np.abs(a - b).max() / (np.abs(b).max() or 1) for a, b in pairs])
    return bool(error <= TOLERANCE), f"{error:.0e}"


def race(folder: Path, scratch: Path, turns: int) -> dict[str, Engine]:
    """The engines that can load the model, after their turns."""
    engines = {}
    with contextlib.ExitStack() as stack:
        for name in LOADERS:
            with contextlib.suppress(*([] if name == "tenon" else [subprocess.CalledProcessError])):
                engine = Engine(Path(__file__).with_name("engines.py"), name, folder, scratch)
                engines[name] = stack.enter_context(contextlib.closing(engine))
        for engine in [*engines.values()] * turns:
            engine.take_turn()
    return engines


def compare(folder: Path, options: argparse.Namespace) -> float:
    """Prints the model's row. Gives the ratio to the faster peer, or NaN if Tenon is wrong."""
    is_quantized = b"QuantizeLinear" in (folder / "model.onnx").read_bytes()
    with tempfile.TemporaryDirectory() as place:
        scratch = Path(place)
        compiling = prepare(options.tenon, folder, scratch, options.symbolic)
        engines = race(folder, scratch, options.turns)
        expected = list(np.load(scratch / "expected.npz").values())
        verdicts = {
            name: agreement(list(np.load(scratch / f"{name}.npz").values()), expected, is_quantized)
            for name in engines
        }
    right = {name: engine for name, engine in engines.items() if verdicts[name][0]}
    own = right.get("tenon")
    peers = [engine for engine in right.values() if engine is not own]
    ratio = min(peer.time_over(own) for peer in peers) if own else np.nan

    def cell(figure: Callable[[Engine], str]) -> str:
        return " / ".join(
            figure(right[name]) if name in right else "wrong" if name in engines else "fails"
            for name in LOADERS
        )

    cells = [
        f"`{folder.name}`",
        cell(lambda engine: f"{engine.median():.3g}"),
        f"**{ratio:.2f}**",
        cell(lambda engine: f"{engine.spread():.2f}"),
        cell(lambda engine: f"{engine.first_seconds:.2f}"),
        cell(lambda engine: f"{engine.peak_megabytes:.0f}"),
        compiling,
        verdicts["tenon"][1],
    ]
    print(f"| {' | '.join(cells)} |", flush=True)
    return ratio


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tenon")
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--turns", type=int, default=10)
    parser.add_argument("--symbolic", action="store_true", help="leave named dimensions symbolic")
    parser.add_argument("--chart", type=Path, metavar="FILE.svg")
    options = parser.parse_args()
    print(f"Tenon / ONNX Runtime / OpenVINO\n\n{HEADING}")
    bars = []
    for folder in options.folders:
        try:
            bars.append((compare(folder, options), folder.name))
        except subprocess.CalledProcessError:
            print(f"| `{folder.name}` | failed | | | | | | |", flush=True)
            bars.append((np.nan, folder.name))
    mean = np.exp(np.mean(np.log([ratio for ratio, _ in bars])))
    print(f"\nThe geometric mean is {mean:.2f}.")
    if options.chart and not np.isnan(mean):
        options.chart.write_text(chart.bar_chart(bars), encoding="utf-8")
    return int(np.isnan(mean))


if __name__ == "__main__":
    sys.exit(main())
