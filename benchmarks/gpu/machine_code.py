"""Reports on the machine code that AMD's shader compiler makes of each kernel. It needs no GPU.

    python benchmarks/gpu/machine_code.py bazel-bin/tenon MESA_ROOT [--only REGEX]

MESA_ROOT is / or a folder where Debian's mesa-vulkan-drivers and mesa-drm-shim are unpacked.
"""

import argparse
import os
import re
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

KERNELS = Path(__file__).parent.parent / "kernels"
# Beside the kernels as they stand, these have sizes that no tile divides.
RAGGED = {"matmul": ["M=1001", "N=777", "K=515"], "matmul_f16": ["M=1001", "N=777", "K=515"]}
HEADING = """\
| Kernel | Registers | Spills | Shared bytes | Waves | Inner loop's products | Loads a wait |
|---|--:|--:|--:|--:|--:|--:|"""

PRODUCT = re.compile(r"v_(dual_)?(fma|mad_f|mac_f|pk_fma|dot|wmma)")
LOAD = re.compile(r"(buffer|global)_load")
FULL_WAIT = re.compile(r"s_waitcnt.*vmcnt\(0\)")
# These only tell the hardware how long to wait, and take no slot of their own.
HINT = re.compile(r"s_(waitcnt|delay_alu|nop|clause)")


def count(pattern: re.Pattern[str], code: list[str]) -> int:
    return sum(pattern.match(line) is not None for line in code)


@dataclass
class Shader:
    code: list[str]  # Instructions and labels.
    statistics: dict[str, int]

    def loops(self) -> Iterator[range]:
        """Each runs from a label to the last branch back to it."""
        labels = {line[:-1]: n for n, line in enumerate(self.code) if line.endswith(":")}
        ends = {}
        for n, line in enumerate(self.code):
            if "branch" in line and (start := labels.get(line.split()[-1], n)) < n:
                ends[start] = n + 1
        return (range(start, end) for start, end in ends.items())

    def inner_loop(self) -> list[str]:
        """The innermost loop with the most products, or with no loop the whole shader."""
        loops = list(self.loops())
        innermost = [
            a for a in loops if not any(b != a and b.start in a and b[-1] in a for b in loops)
        ]
        bodies = [self.code[loop.start : loop.stop] for loop in innermost] or [self.code]
        body = max(bodies, key=lambda code: (count(PRODUCT, code), len(code)))
        return [line for line in body if not line.endswith(":") and not HINT.match(line)]

    def row(self) -> list[str]:
        inner, waits = self.inner_loop(), count(FULL_WAIT, self.code)
        return [
            str(self.statistics["VGPRs"]),
            str(self.statistics["Spilled VGPRs"] + self.statistics["Spilled SGPRs"]),
            str(self.statistics["LDS size"]),
            str(self.statistics["Subgroups per SIMD"]),
            f"{count(PRODUCT, inner) / len(inner):.0%}",
            f"{count(LOAD, self.code) / max(waits, 1):.1f}",
        ]


def shaders_in(log: str) -> Iterator[Shader]:
    for code, statistics in re.findall(
        r"^disasm:\n(.*?)\*+ SHADER STATS(.*?)\*{9}", log, re.DOTALL | re.MULTILINE
    ):
        lines = [line.split(";")[0].strip() for line in code.splitlines()]
        numbers = re.findall(r"^(.+): (\d+)$", statistics, re.MULTILINE)
        yield Shader([line for line in lines if line], {name: int(n) for name, n in numbers})


def environment_for(root: Path, gpu: str) -> dict[str, str]:
    libraries = root / "usr/lib/x86_64-linux-gnu"
    return os.environ | {
        "LD_LIBRARY_PATH": str(libraries),
        "LD_PRELOAD": str(libraries / "libamdgpu_noop_drm_shim.so"),
        "VK_DRIVER_FILES": str(next(root.glob("usr/share/vulkan/icd.d/radeon_icd*.json"))),
        "AMDGPU_GPU_ID": gpu,
        "MESA_SHADER_CACHE_DISABLE": "true",
        "RADV_DEBUG": "shaders,shaderstats",
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tenon", type=Path)
    parser.add_argument("mesa_root", type=Path)
    parser.add_argument("--gpus", nargs="+", default=["navi31", "navi21"])
    parser.add_argument("--only", default="")
    options = parser.parse_args()
    cases: list[tuple[str, list[str]]] = [(path.stem, []) for path in KERNELS.glob("*.tir")]
    for gpu in options.gpus:
        print(f"\n{gpu}\n\n{HEADING}")
        for name, sizes in sorted([*cases, *RAGGED.items()]):
            if not re.search(options.only, name):
                continue
            command = [
                options.tenon,
                "run",
                KERNELS / f"{name}.tir",
                "--target=vulkan",
                "--random=1",
            ]
            run = subprocess.run(
                command + [f"-D{size}" for size in sizes],
                env=environment_for(options.mesa_root.resolve(), gpu),
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
                check=False,
            )
            if run.returncode != 0:
                sys.exit(run.stdout[-2000:])
            # The driver's own shaders, which copy buffers, are the smaller ones.
            largest = max(shaders_in(run.stdout), key=lambda shader: len(shader.code))
            print(f"| `{' '.join([name, *sizes])}` | {' | '.join(largest.row())} |", flush=True)


if __name__ == "__main__":
    main()
