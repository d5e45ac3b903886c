"""Times Tenon's kernels beside its peers', and prints the milliseconds as a table."""

import argparse
import os
import re
import statistics
import sys
from contextlib import ExitStack, closing
from pathlib import Path

import report
from cases import CASES, EMPTY, Case, agrees
from contestant import Contestant
from limits import Limits


def race(
    case: Case, contestants: dict[str, Contestant], turns: int
) -> tuple[dict[str, float], list[str]]:
    """The median seconds of those who get it right, and the names of those who do not."""
    expected = case.expected()
    times: dict[str, list[float]] = {}
    wrong = []
    for library, contestant in contestants.items():
        output = contestant.ask(case.name)
        if output is not None and agrees(output, expected):
            times[library] = []
        elif output is not None:
            wrong.append(library)
    if "tenon" in wrong:
        sys.exit(f"Tenon's result for {case.name} is wrong")
    for _ in range(turns):
        for library, medians in times.items():
            medians.append(statistics.median(contestants[library].ask(None)))
    return {library: statistics.median(medians) for library, medians in times.items()}, wrong


def main() -> None:
    parser = argparse.ArgumentParser(prog="run.sh", description=__doc__)
    parser.add_argument("--target", default="cpu", choices=list(report.PEERS))
    parser.add_argument("--only", default="", metavar="REGEX", help="the kernels to run")
    parser.add_argument("--peers", nargs="*", choices=list(report.NAMES)[1:])
    parser.add_argument("--turns", type=int, default=7, help="that each library gets on a kernel")
    parser.add_argument("--tvm-trials", default="32", help="MetaSchedule's budget for a kernel")
    parser.add_argument("--chart", type=Path, metavar="FILE.svg")
    options = parser.parse_args()
    os.environ["TVM_TRIALS"] = options.tvm_trials

    limits = Limits()
    print(f"FMA peak: {limits.flops_per_second() / 1e9:.0f} GFLOP/s.", end=" ")
    print(f"Reads from memory: {limits.bytes_per_second(512 << 20) / 1e9:.1f} GB/s.\n")
    usual = report.PEERS[options.target] + ["baseline"] * (options.target == "vulkan")
    libraries = ["tenon", *(usual if options.peers is None else options.peers)]
    prefix = "with" if options.target == "cpu" else "vulkan"
    results = []
    with ExitStack() as stack:
        contestants = {
            each: stack.enter_context(closing(Contestant(f"{prefix}_{each}"))) for each in libraries
        }
        # What Python adds to a call is taken off. On Vulkan the wait is far longer, and counts.
        overhead = dict.fromkeys(libraries, 0.0)
        if options.target == "cpu":
            overhead, _ = race(EMPTY, contestants, options.turns)
        print(report.heading(libraries))
        for case in CASES:
            if not re.search(options.only, case.name):
                continue
            seconds, wrong = race(case, contestants, options.turns)
            # A shared machine's speed drifts, so overheads and limits are measured afresh.
            if min(seconds.values()) < 10 * max(overhead.values()):
                overhead, _ = race(EMPTY, contestants, options.turns)
            seconds = {library: each - overhead[library] for library, each in seconds.items()}
            if case.flops:
                least = case.flops / limits.flops_per_second()
            else:
                least = case.bytes() / limits.bytes_per_second(case.bytes())
            results.append(report.Result(case, seconds, wrong, least))
            print(report.row(results[-1], libraries), flush=True)
    for is_held_out, title in ((False, "the suite"), (True, "the held-out kernels")):
        if some := [result for result in results if result.case.is_held_out == is_held_out]:
            print(f"\nGeometric mean of {title}: {report.summary(some)}.")
    if options.chart:
        options.chart.write_text(report.chart(results))


if __name__ == "__main__":
    main()
