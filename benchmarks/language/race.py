"""Times a language model beside ONNX Runtime and llama.cpp.

    python benchmarks/language/race.py FOLDER...

Each FOLDER is one precision's, as prepare.py writes them.
"""

import argparse
import contextlib
import importlib
import sys
from pathlib import Path

from decoders import JOBS, LOADERS

sys.path.append(str(Path(__file__).parent.parent / "models"))
turns = importlib.import_module("turns")

HEADING = """\
| Weights | Job | Tenon, ms | ONNX Runtime | llama.cpp | Ratio |
|---|---|--:|--:|--:|--:|"""


def race(folder: Path, jobs: list[str], count: int) -> None:
    with contextlib.ExitStack() as stack:
        script = Path(__file__).with_name("decoders.py")
        engines = [
            stack.enter_context(contextlib.closing(turns.Engine(script, name, folder)))
            for name in LOADERS
        ]
        own, runtime, *llamas = engines
        for job in jobs:
            for engine in engines * count:
                engine.take_turn(job)
            ratio = min(peer.time_over(own, job) for peer in engines[1:])
            times = [own.median(job), runtime.median(job), min(x.median(job) for x in llamas)]
            cells = [f"`{folder.name}`", job, *(f"{x:.4g}" for x in times), f"**{ratio:.2f}**"]
            print(f"| {' | '.join(cells)} |", flush=True)
    print(f"Tenon compiled it in {own.first_seconds:.1f} s.", file=sys.stderr)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--turns", type=int, default=7)
    parser.add_argument("--jobs", nargs="+", choices=JOBS, default=list(JOBS))
    options = parser.parse_args()
    print(HEADING)
    for folder in options.folders:
        race(folder, options.jobs, options.turns)


if __name__ == "__main__":
    main()
