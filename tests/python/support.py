"""What the Python tests share."""

import subprocess
import sys
import textwrap
from pathlib import Path
from typing import Any

import numpy as np
import tenon
from tenon import T


@tenon.jit
def add_one(X: T.Buffer(("n",)), Y: T.Buffer(("n",))) -> None:
    for i in range(X.shape[0]):
        Y[i] = X[i] + 1


def random(*shape: int) -> Any:
    return np.random.default_rng(sum(shape)).random(shape, np.float32)


def result_of(kernel: Any, x: Any) -> Any:
    """For a kernel of one input, and one output like it."""
    y = np.zeros(x.shape, x.dtype)
    kernel(x, y)
    return y


def model_of(text: str) -> Any:
    import onnx.parser

    return onnx.parser.parse_model('<ir_version: 10, opset_import: ["": 20]>' + text)


def write_program(folder: Path, text: str) -> list[str]:
    """Returns the command for a program that starts with the usual imports."""
    imports = f"import os, sys, time\nsys.path.append({str(Path(__file__).parent)!r})\n"
    imports += "import numpy as np\nimport tenon\nfrom tenon import T\nfrom support import *\n"
    (folder / "program.py").write_text(imports + textwrap.dedent(text))
    return [sys.executable, str(folder / "program.py")]


def run_program(folder: Path, text: str) -> str:
    command = write_program(folder, text)
    return subprocess.run(
        command, check=True, stdout=subprocess.PIPE, text=True, timeout=240
    ).stdout
