"""Runs one library in a process of its own, which is stopped whenever it is not its turn."""

import importlib
import os
import pickle
import select
import signal
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

from cases import CASES, EMPTY, Call

WARM_UP_SECONDS = 0.03
TURN_SECONDS = 0.05
LEAST_CALLS = 3
# TVM has spent over twenty minutes on one kernel.
PATIENCE_SECONDS = 240


def timed_calls(call: Call, seconds: float, least: int) -> list[float]:
    times: list[float] = []
    end = time.perf_counter() + seconds
    while len(times) < least or time.perf_counter() < end:
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return times


def serve(module: str) -> None:
    """Answers a case's name with its output, or None, and None with the times of one turn."""
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    prepare = importlib.import_module(module).prepare
    call: Call = list
    while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        if name := pickle.load(sys.stdin.buffer):
            case = next(case for case in [EMPTY, *CASES] if case.name == name)
            arguments = case.arguments()
            prepared: Call | None = prepare(case, arguments)
            call = prepared or list
            call()
            pickle.dump(arguments[-1] if prepared else None, replies)
        else:
            timed_calls(call, WARM_UP_SECONDS, 1)
            pickle.dump(timed_calls(call, TURN_SECONDS, LEAST_CALLS), replies)
        replies.flush()


class Contestant:
    def __init__(self, module: str) -> None:
        self.module = module
        self.start()

    def start(self) -> None:
        command = [sys.executable, "-B", str(Path(__file__)), self.module]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def ask(self, request: str | None) -> Any:
        assert self.process.stdin and self.process.stdout
        self.process.send_signal(signal.SIGCONT)
        pickle.dump(request, self.process.stdin)
        self.process.stdin.flush()
        answers = select.select([self.process.stdout], [], [], PATIENCE_SECONDS)[0]
        if not answers:
            self.close()
        try:
            reply = pickle.load(self.process.stdout)
        except EOFError:
            if request is None or self.module.endswith("tenon"):
                raise
            print(
                f"{self.module} {'crashes' if answers else 'stalls'} on {request}", file=sys.stderr
            )
            self.close()
            self.start()
            reply = None
        self.process.send_signal(signal.SIGSTOP)
        return reply

    def close(self) -> None:
        self.process.kill()
        self.process.wait()


if __name__ == "__main__":
    serve(sys.argv[1])
