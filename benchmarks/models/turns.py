"""Times engines in turns, each in a process of its own."""

import json
import signal
import statistics
import subprocess
import sys
from collections import defaultdict
from typing import Any

import numpy as np


class Engine:
    """A process that runs only during its turns, so that its spinning threads slow no other.

    It prints a line of JSON once it is ready. For each job whose name it then reads, it prints
    another, with the times of some calls and its peak memory.
    """

    def __init__(self, *arguments: object) -> None:
        command = [sys.executable, "-B", *map(str, arguments)]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.turns: dict[str, list[list[float]]] = defaultdict(list)
        self.peak_megabytes = 0.0
        self.first_seconds = self.answer()

    def answer(self) -> Any:
        assert self.process.stdout
        line = self.process.stdout.readline()
        if not line:
            raise subprocess.CalledProcessError(self.process.wait(), self.process.args)
        self.process.send_signal(signal.SIGSTOP)
        return json.loads(line)

    def take_turn(self, job: str = "") -> None:
        assert self.process.stdin
        self.process.send_signal(signal.SIGCONT)
        self.process.stdin.write(f"{job}\n".encode())
        self.process.stdin.flush()
        samples, self.peak_megabytes = self.answer()
        self.turns[job].append(samples)

    def close(self) -> None:
        self.process.kill()
        self.process.wait()

    def median(self, job: str = "") -> float:
        return float(np.median(np.concatenate(self.turns[job])))

    def time_over(self, other: "Engine", job: str = "") -> float:
        """A shared machine's speed drifts, so each turn is compared with its neighbour."""
        pairs = zip(self.turns[job], other.turns[job], strict=True)
        return statistics.median(statistics.median(a) / statistics.median(b) for a, b in pairs)

    def spread(self, job: str = "") -> float:
        """The 90th percentile, with each call's time as a multiple of its own turn's median."""
        relative = [np.divide(turn, np.median(turn)) for turn in self.turns[job]]
        return float(np.percentile(np.concatenate(relative), 90))
