"""Reports on the machine code that AMD's shader compiler makes of each kernel. It needs no GPU.

    python benchmarks/gpu/machine_code.py bazel-bin/tenon MESA_ROOT [--only REGEX] [--models FILE...]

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
| Kernel | Registers | Spills | Shared bytes | Waves | Inner loop's products | Loads a wait | \
Products while loading |
|---|--:|--:|--:|--:|--:|--:|--:|"""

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
        """The innermost loop with the most products. It is the whole shader if that has no loop."""
        loops = [self.code[loop.start : loop.stop] for loop in self.loops()]
        most = max((count(PRODUCT, code) for code in loops), default=0)
        # An outer loop has at least the products of those inside it.
        bodies = [code for code in loops if 2 * count(PRODUCT, code) > most] or loops or [self.code]
        return min(bodies, key=len)

    def products_while_loading(self) -> int:
        """Those of the inner loop that are between a load and the next wait for all loads."""
        products, is_loading = 0, False
        for line in self.inner_loop():
            is_loading = bool(LOAD.match(line)) or (is_loading and not FULL_WAIT.match(line))
            products += is_loading and PRODUCT.match(line) is not None
        return products

    def row(self) -> list[str]:
        inner = [line for line in self.inner_loop() if line[-1] != ":" and not HINT.match(line)]
        waits = count(FULL_WAIT, self.code)
        return [
            str(self.statistics["VGPRs"]),
            str(self.statistics["Spilled VGPRs"] + self.statistics["Spilled SGPRs"]),
            str(self.statistics["LDS size"]),
            str(self.statistics["Subgroups per SIMD"]),
            f"{count(PRODUCT, inner) / len(inner):.0%}",
            f"{count(LOAD, self.code) / max(waits, 1):.1f}",
            f"{self.products_while_loading() / max(count(PRODUCT, inner), 1):.0%}",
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
    parser.add_argument("--models", nargs="+", type=Path, help="to report on, and not the kernels")
    options = parser.parse_args()
    cases: list[tuple[Path, list[str]]] = [
        (path, []) for path in options.models or KERNELS.glob("*.tir")
    ]
    if not options.models:
        cases += [(KERNELS / f"{name}.tir", sizes) for name, sizes in RAGGED.items()]
    for gpu in options.gpus:
        print(f"\n{gpu}\n\n{HEADING}")
        for path, sizes in sorted(cases):
            if not re.search(options.only, path.stem):
                continue
            command = [options.tenon, "run", path, "--target=vulkan", "--random=1"]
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
            shaders = list(shaders_in(run.stdout))
            for n, shader in enumerate(shaders, 1):
                name = f"`{' '.join([path.stem, *sizes])}`" + (f" {n}" if shaders[1:] else "")
                print(f"| {name} | {' | '.join(shader.row())} |", flush=True)


if __name__ == "__main__":
    main()
