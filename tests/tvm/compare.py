"""Has TVM print functions, runs them with Tenon, and compares the results with TVM's.

    pip install apache-tvm==0.27.0.post1 apache-tvm-ffi==0.1.14.post1 numpy pytest
    python tests/tvm/compare.py bazel-bin/tenon FOLDER [--target vulkan] [--only REGEX]

FOLDER keeps each script, its inputs and TVM's results, so a second run only runs Tenon.
"""

import argparse
import ast
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np

REQUIRED_SHARE = 0.95
SECONDS_PER_RUN = 120


def generate(folder: Path) -> None:
    """Writes FOLDER/OPERATOR/FORM.py, beside in0.npy, ... and out0.npy, ..."""
    import tvm
    from forms import FORMS
    from operators import ELEMENTWISE, STRUCTURED

    for operator in ELEMENTWISE + STRUCTURED:
        place = folder / operator.name
        place.mkdir(parents=True, exist_ok=True)
        func = operator.function()
        random = np.random.default_rng(1)
        inputs = []
        for each in operator.inputs:
            values = random.uniform(each.low, each.high, each.shape)
            inputs.append(
                (values if "float" in each.dtype else np.floor(values)).astype(each.dtype)
            )
        outputs = [
            np.zeros([extent(n, inputs[0].shape[0]) for n in buffer.shape], str(buffer.dtype))
            for buffer in buffers_of(func)[len(inputs) :]
        ]
        tensors = [tvm.runtime.tensor(array) for array in inputs + outputs]
        tvm.compile(func, target="llvm")(*tensors)
        for i, tensor in enumerate(tensors):
            np.save(place / f"{'in' if i < len(inputs) else 'out'}{i}.npy", tensor.numpy())
        scripts = set()
        for form in FORMS if operator in STRUCTURED else ["plain"]:
            try:
                script = FORMS[form](func).script()
            except Exception as error:  # noqa: BLE001 - TVM raises many kinds.
                print(f"TVM makes no {operator.name}/{form}: {str(error).strip()[:80]!r}")
                continue
            if script not in scripts:
                scripts.add(script)
                (place / f"{form}.py").write_text(script + "\n")
    (folder / "version").write_text(tvm.__version__)


def buffers_of(func: Any) -> list[Any]:
    buffers = getattr(func, "buffer_map", None)
    return list(func.params) if buffers is None else [buffers[param] for param in func.params]


def extent(size: Any, symbolic: int) -> int:
    return int(getattr(size, "value", symbolic))


def argument_names(script: str) -> list[str]:
    function = next(node for node in ast.parse(script).body if isinstance(node, ast.FunctionDef))
    matches = re.findall(r"(\w+) = T\.match_buffer\((\w+),", script)
    buffers = {handle: name for name, handle in matches}
    return [buffers.get(argument.arg, argument.arg) for argument in function.args.args]


def judge(tenon: str, script: Path, flags: list[str]) -> tuple[str, str]:
    """Returns "agrees", "refused", "differs" or "crashes", and the details."""

    def call(*words: str | Path) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            [tenon, *words], capture_output=True, text=True, timeout=SECONDS_PER_RUN, check=False
        )

    place = script.parent
    printed = call("print", script)
    (place / "printed.tir").write_text(printed.stdout)
    if printed.returncode == 0 and call("print", place / "printed.tir").stdout != printed.stdout:
        return "differs", "it does not print back the same"
    results = {}
    for i, name in enumerate(argument_names(script.read_text())):
        if (place / f"in{i}.npy").exists():
            flags = [*flags, "--in", f"{name}={place}/in{i}.npy"]
        else:
            flags = [*flags, "--out", f"{name}={place}/ours{i}.npy"]
            results[name] = i
    run = call("run", script, *flags)
    if run.returncode != 0:
        errors = [line for line in run.stderr.splitlines() if "error" in line]
        return "refused" if run.returncode == 1 and errors else "crashes", "".join(errors[:1])
    for name, i in results.items():
        ours, theirs = np.load(place / f"ours{i}.npy"), np.load(place / f"out{i}.npy")
        tolerance = 1e-4 if theirs.dtype.kind == "f" else 0
        if not np.allclose(ours, theirs, rtol=tolerance, atol=tolerance):
            return "differs", f"in '{name}'"
    return "agrees", ""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("tenon")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--target", default="cpu")
    parser.add_argument("--only", default="", help="a pattern for OPERATOR/FORM")
    options = parser.parse_args()
    if not (options.folder / "version").exists():
        generate(options.folder)
    counts: Counter[str] = Counter()
    for script in sorted(options.folder.glob("*/*.py")):
        name = f"{script.parent.name}/{script.stem}"
        if not re.search(options.only, name):
            continue
        try:
            verdict, details = judge(options.tenon, script, ["--target", options.target])
        except subprocess.TimeoutExpired:
            verdict, details = "crashes", "it does not end"
        counts[verdict] += 1
        if verdict != "agrees":
            print(f"{name} {verdict}: {details}", flush=True)
    version = (options.folder / "version").read_text()
    print(f"{counts.total()} functions from TVM {version}: {dict(counts)}")
    wrong = counts["crashes"] + counts["differs"]
    return int(wrong > 0 or counts["agrees"] < max(1, REQUIRED_SHARE * counts.total()))


if __name__ == "__main__":
    sys.exit(main())
