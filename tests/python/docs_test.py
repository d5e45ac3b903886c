"""Runs the examples of the manual. A comment after a `print` says what that prints."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("page", ["docs/python.md", "README.md"])
def test_examples(page: str, tmp_path: Path) -> None:
    blocks = re.findall(
        r"^```python\n(.*?)^```", (ROOT / page).read_text(), re.MULTILINE | re.DOTALL
    )
    if page == "README.md":
        blocks = [block for block in blocks if "import tenon" in block]
    program = "\n".join(blocks)
    expected = re.findall(r"^ *print\(.*  # (.*)", program, re.MULTILINE)
    assert expected
    (tmp_path / "examples.py").write_text(program)
    shutil.copytree(ROOT / "examples/model", tmp_path / "examples/model")
    printed = subprocess.check_output([sys.executable, "examples.py"], cwd=tmp_path, text=True)
    assert printed.splitlines() == expected
