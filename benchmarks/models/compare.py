"""Checks whole models against ONNX Runtime, and times both.

    python benchmarks/models/compare.py bazel-bin/tenon FOLDER...

Each FOLDER has a model.onnx, and a NAME.npy for each of its inputs, as export.py writes them.
"""

import argparse
import importlib
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

runtime = importlib.import_module("onnxruntime")

Arrays = dict[str, NDArray[Any]]

THREADS = 2
SECONDS_PER_TURN = 0.5
# Of an output's largest value. Rounding to bytes amplifies any difference, so a quantized model
# is held to a cosine instead.
TOLERANCE = 1e-4
LEAST_COSINE = 0.99
# A child's peak memory starts from its parent's, so a small process stands between.
MEASURING = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


@dataclass
class Turn:
    milliseconds: float
    compile_seconds: float
    peak_megabytes: float
    outputs: Arrays


def run_tenon(tenon: str, folder: Path, outputs: list[str]) -> Turn:
    command = [tenon, "bench", str(folder / "model.onnx"), "--json", f"--threads={THREADS}"]
    command += [f"--in={path.stem}={path}" for path in folder.glob("*.npy")]
    with tempfile.TemporaryDirectory() as place:
        paths = {name: f"{place}/{i}.npy" for i, name in enumerate(outputs)}
        command += [f"--out={name}={path}" for name, path in paths.items()]
        printed = subprocess.check_output([sys.executable, "-S", "-c", MEASURING, *command])
        report, kibibytes = map(json.loads, printed.splitlines())
        return Turn(
            report["median_ms"],
            report["compile_ms"] / 1000,
            kibibytes * 1024 / 1e6,
            {name: np.load(path) for name, path in paths.items()},
        )


def time_peer(session: Any, inputs: Arrays) -> float:
    samples: list[float] = []
    stop = time.perf_counter() + SECONDS_PER_TURN
    while len(samples) < 5 or time.perf_counter() < stop:
        start = time.perf_counter()
        session.run(None, inputs)
        samples.append(1000 * (time.perf_counter() - start))
    return statistics.median(samples)


def agreement(actual: Arrays, expected: Arrays, is_quantized: bool) -> tuple[bool, str]:
    if any(actual[name].shape != value.shape for name, value in expected.items()):
        return False, "another shape"
    pairs = [(actual[name].astype(float), value.astype(float)) for name, value in expected.items()]
    if is_quantized:
        cosine = np.min([np.vdot(a, b) / np.linalg.norm(a) / np.linalg.norm(b) for a, b in pairs])
        return bool(cosine >= LEAST_COSINE), f"cosine {cosine:.4f}"
    error = np.max([np.abs(a - b).max() / (np.abs(b).max() or 1) for a, b in pairs])
    return bool(error <= TOLERANCE), f"{error:.0e}"


def compare(tenon: str, folder: Path, count: int) -> bool:
    """Prints the model's row, and gives whether the results agree."""
    options = runtime.SessionOptions()
    options.intra_op_num_threads = THREADS
    # Its threads spin between operators as by default, but not on into Tenon's turn.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    session = runtime.InferenceSession(folder / "model.onnx", options)
    inputs = {path.stem: np.load(path) for path in folder.glob("*.npy")}
    names = [output.name for output in session.get_outputs()]
    expected = dict(zip(names, session.run(None, inputs), strict=True))

    turns = [(run_tenon(tenon, folder, names), time_peer(session, inputs)) for _ in range(count)]
    own = statistics.median(turn.milliseconds for turn, _ in turns)
    peer = statistics.median(milliseconds for _, milliseconds in turns)
    is_quantized = b"QuantizeLinear" in (folder / "model.onnx").read_bytes()
    agrees, error = agreement(turns[0][0].outputs, expected, is_quantized)
    weights = sum(os.path.getsize(path) for path in folder.glob("model.onnx*")) / 1e6
    print(
        f"| `{folder.name}` | {own:.3g} | {peer:.3g} | **{peer / own:.2f}** "
        f"| {error}{'' if agrees else ', wrong'} "
        f"| {statistics.median(turn.compile_seconds for turn, _ in turns):.1f} "
        f"| {max(turn.peak_megabytes for turn, _ in turns):.0f} | {weights:.0f} |",
        flush=True,
    )
    return agrees


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tenon")
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--turns", type=int, default=3)
    args = parser.parse_args()
    print(
        "| Model | Tenon, ms | ONNX Runtime, ms | Ratio | Error | Compile, s | Peak, MB | File, MB |"
    )
    print("|---|--:|--:|--:|--:|--:|--:|--:|")
    failures = 0
    for folder in args.folders:
        try:
            failures += not compare(args.tenon, folder, args.turns)
        except subprocess.CalledProcessError:
            print(f"| `{folder.name}` | failed | | | | | | |", flush=True)
            failures += 1
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
