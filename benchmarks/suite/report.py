"""The results as a Markdown table and as a chart."""

import statistics
from dataclasses import dataclass

from cases import Case
from chart import bar_chart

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
    return bar_chart([(ratio, result.case.name) for result in results if (ratio := result.ratio())])
