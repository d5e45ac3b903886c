"""The results as a Markdown table and as a chart."""

import math
import statistics
from dataclasses import dataclass

from cases import Case

NAMES = {
    "tenon": "Tenon",
    "openblas": "OpenBLAS",
    "onednn": "oneDNN",
    "onnxruntime": "ONNX Runtime",
    "halide": "Halide",
    "tvm": "TVM",
    "iree": "IREE",
    "baseline": "A thread an output",
}
PEERS = {"cpu": ["openblas", "onednn", "onnxruntime", "halide", "tvm"], "vulkan": ["iree"]}


@dataclass
class Result:
    case: Case
    seconds: dict[str, float]
    wrong: list[str]  # The libraries whose output differs, which are not timed.
    least_seconds: float  # At the machine's limit.

    def ratio(self, peers: tuple[str, ...] = (*PEERS["cpu"], *PEERS["vulkan"])) -> float | None:
        times = [self.seconds[peer] for peer in peers if peer in self.seconds]
        return min(times) / self.seconds["tenon"] if times else None


def heading(libraries: list[str]) -> str:
    columns = ["Kernel", *(NAMES[each] for each in libraries), "× best peer", "Of the limit"]
    return f"| {' | '.join(columns)} |\n|---|{'--:|' * (len(columns) - 1)}"


def row(result: Result, libraries: list[str]) -> str:
    cells = [f"`{result.case.name}`"]
    for library in libraries:
        absent = "wrong" if library in result.wrong else ""
        cells.append(
            f"{result.seconds[library] * 1e3:.3g}" if library in result.seconds else absent
        )
    ratio = result.ratio()
    cells.append(f"**{ratio:.2f}**" if ratio else "")
    share = result.least_seconds / result.seconds["tenon"]
    cells.append(f"{share:.0%} of {'FMA' if result.case.flops else 'reads'}")
    return f"| {' | '.join(cells)} |"


def summary(results: list[Result]) -> str:
    def mean(ratios: list[float | None]) -> str:
        known = [ratio for ratio in ratios if ratio]
        return f"{statistics.geometric_mean(known):.2f} over {len(known)}" if known else ""

    means = {
        "the best peer": [result.ratio() for result in results],
        "the faster of OpenBLAS and ONNX Runtime": [
            result.ratio(("openblas", "onnxruntime")) for result in results
        ],
        "a thread an output": [result.ratio(("baseline",)) for result in results],
    }
    return "; ".join(f"{mean(each)} to {name}" for name, each in means.items() if mean(each))


def chart(results: list[Result]) -> str:
    """A bar for each kernel, from 1 to its ratio to the best peer, on a logarithmic scale."""
    bars = [(ratio, result.case.name) for result in results if (ratio := result.ratio())]
    height, one, octave = 20 * len(bars) + 56, 340, 110
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 760 {height}" width="760"',
        'font-family="sans-serif" font-size="12">',
        '<rect width="100%" height="100%" fill="white"/>',
        '<text x="10" y="18" font-weight="bold">Speed of Tenon over the fastest peer</text>',
    ]
    for power in range(-1, 4):
        x = one + octave * power
        parts.append(f'<path d="M{x} 28V{height - 22}" stroke="#ccc"/>')
        parts.append(f'<text x="{x}" y="{height - 8}" text-anchor="middle">{2**power}×</text>')
    for index, (ratio, name) in enumerate(sorted(bars, reverse=True)):
        y, end = 32 + 20 * index, round(one + octave * min(max(math.log2(ratio), -1), 3.3))
        colour = "#2a7ab0" if ratio >= 1 else "#d0702a"
        parts.append(f'<text x="10" y="{y + 11}">{name}</text>')
        parts.append(f'<path d="M{one} {y}H{end}v14H{one}" fill="{colour}"/>')
        parts.append(f'<text x="{max(end, one) + 5}" y="{y + 11}">{ratio:.2f}</text>')
    return "\n".join([*parts, "</svg>", ""])
