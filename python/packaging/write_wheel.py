"""Usage: write_wheel.py WHEEL PACKAGE README LICENCE...

Zips the folder that isolate.py made. The wheel's name gives its version and its tags.
"""

import re
import sys
from pathlib import Path

from wheel.wheelfile import WheelFile  # type: ignore[import-untyped,import-not-found,unused-ignore]

METADATA = """\
Metadata-Version: 2.4
Name: tenon-compiler
Version: {version}
Summary: A tensor compiler: plain loops and ONNX models, as fast code for CPUs and GPUs
License-Expression: Apache-2.0
{licences}Requires-Python: >=3.12
Description-Content-Type: text/markdown

{readme}"""

WHEEL = """\
Wheel-Version: 1.0
Generator: tenon
Root-Is-Purelib: false
Tag: {tag}
"""

ENTRY_POINTS = """\
[console_scripts]
tenon = tenon.__main__:main
"""


def check_glibc(files: list[Path], tag: str) -> None:
    """Another compiler than the pinned one links against a newer C library than the tag says."""
    allowed = int(tag.split("_")[2])
    for file in files:
        versions = re.findall(rb"\0GLIBC_2\.(\d+)", file.read_bytes())
        if (needed := max(map(int, versions), default=0)) > allowed:
            sys.exit(f"{file.name} needs glibc 2.{needed}. Build the wheel with tools/bazel.")


def main() -> None:
    path, package, readme, *licences = map(Path, sys.argv[1:])
    name, version, tag = path.stem.split("-", 2)
    files = sorted(file for file in package.rglob("*") if file.is_file())
    check_glibc(files, tag)
    information = {f"licenses/{file.name}": file.read_text() for file in licences} | {
        "METADATA": METADATA.format(
            version=version,
            licences="".join(f"License-File: {file.name}\n" for file in licences),
            readme=readme.read_text(),
        ),
        "WHEEL": WHEEL.format(tag=tag),
        "entry_points.txt": ENTRY_POINTS,
    }
    with WheelFile(path, "w") as wheel:
        for file in files:
            wheel.writestr(str(file.relative_to(package)), file.read_bytes())
        for file_name, text in information.items():
            wheel.writestr(f"{name}-{version}.dist-info/{file_name}", text)


if __name__ == "__main__":
    main()
