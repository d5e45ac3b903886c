"""The hooks by which pip builds Tenon from its source. Bazel does the work."""

import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path
from typing import Any


def build_wheel(
    wheel_directory: str, config_settings: Any = None, metadata_directory: str | None = None
) -> str:
    if sys.version_info < (3, 12):  # noqa: UP036
        sys.exit("Tenon needs Python 3.12 or later.")
    # pip's copy of the source is temporary, so Bazel leaves neither outputs nor a server for it.
    with tempfile.TemporaryDirectory(prefix="tenon-") as outputs:
        bazel = ["tools/bazel", "--batch", f"--output_base={outputs}/base"]
        subprocess.run(
            [*bazel, "build", f"--symlink_prefix={outputs}/", "//python:wheel"], check=True
        )
        (wheel,) = Path(outputs, "bin", "python").glob("*.whl")
        shutil.copyfile(wheel, Path(wheel_directory, wheel.name))
        return wheel.name


def build_sdist(sdist_directory: str, config_settings: Any = None) -> str:
    (version,) = re.findall(r'^VERSION = "(.*)"', Path("python/BUILD").read_text(), re.MULTILINE)
    name = f"tenon_compiler-{version}"
    listing = subprocess.run(["git", "ls-files", "-z"], check=True, capture_output=True, text=True)
    with (
        tarfile.open(Path(sdist_directory, f"{name}.tar.gz"), "w:gz") as archive,
        tempfile.NamedTemporaryFile("w") as information,
    ):
        for file in listing.stdout.split("\0")[:-1]:
            archive.add(file, f"{name}/{file}")
        information.write(f"Metadata-Version: 2.1\nName: tenon-compiler\nVersion: {version}\n")
        information.flush()
        archive.add(information.name, f"{name}/PKG-INFO")
    return f"{name}.tar.gz"
