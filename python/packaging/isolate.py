"""Puts the package together in a folder, with its own copy of each library that it loads.

PyTorch, TVM and others bring their own protobuf, Abseil and C++ library into the process. A loader
takes the first library of a name, and may bind a symbol to any library that has it. So each library
here, and each symbol that those define, gets a name that only Tenon uses.
"""

import argparse
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

PREFIX = "tenon_"
# An exception unwinds through other libraries' frames, so a process must have just one unwinder.
SHARED_WITH_THE_PROCESS = "libgcc_s.so.1"
# The C++ library's versions are now Tenon's own too, and ask nothing of the system.
VERSIONS = re.compile(rb"(?<=\0)(?:GLIBC(?=XX_3)|CXXAB(?=I_))")


def run(*words: str | Path) -> str:
    return subprocess.run(words, check=True, stdout=subprocess.PIPE, text=True).stdout


def symbols_defined_by(nm: str, libraries: list[Path]) -> set[str]:
    listing = run(nm, "--dynamic", "--defined-only", "--format=posix", *libraries)
    rows = [line.split() for line in listing.splitlines()]
    # The absolute symbols are the names of versions.
    return {row[0].partition("@")[0] for row in rows if len(row) > 2 and row[1] != "A"}


def isolate(extension: Path, libraries: dict[str, Path], tools: argparse.Namespace) -> None:
    """`libraries` has the copy of each, by its original name."""
    replacements = [
        word for name, copy in libraries.items() for word in ("--replace-needed", name, copy.name)
    ]
    with tempfile.NamedTemporaryFile("w") as renames:
        for symbol in sorted(symbols_defined_by(tools.nm, list(libraries.values()))):
            print(symbol, PREFIX + symbol, file=renames)
        renames.flush()
        for file in [extension, *libraries.values()]:
            run(tools.strip, "--strip-unneeded", file)
            file.write_bytes(VERSIONS.sub(b"TENON", file.read_bytes()))
            run(tools.patchelf, "--rename-dynamic-symbols", renames.name, file)
            folder = "$ORIGIN/_libraries" if file == extension else "$ORIGIN"
            naming = ["--set-soname", file.name, *replacements]
            # Unlike a RUNPATH, an RPATH comes before $LD_LIBRARY_PATH.
            run(tools.patchelf, *naming, "--force-rpath", "--set-rpath", folder, file)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for flag in ["--nm", "--strip", "--patchelf"]:
        parser.add_argument(flag, required=True)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--extension", type=Path, required=True)
    parser.add_argument("--sources", type=Path, nargs="+", required=True)
    parser.add_argument("--libraries", type=Path, nargs="+", required=True)
    arguments = parser.parse_args()

    package = arguments.out / "tenon"
    (package / "_libraries").mkdir(parents=True)
    for file in [arguments.extension, *arguments.sources]:
        shutil.copyfile(file, package / file.name)
    libraries = {
        file.name: shutil.copyfile(file, package / "_libraries" / (PREFIX + file.name))
        for file in arguments.libraries
        if file.name != SHARED_WITH_THE_PROCESS
    }
    isolate(package / arguments.extension.name, libraries, arguments)


if __name__ == "__main__":
    main()
