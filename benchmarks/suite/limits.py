"""Measures the machine's peak of multiply-adds, and how fast it reads a working set."""

import ctypes
import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from cases import THREADS, aligned


class Limits:
    def __init__(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            built = Path(folder, "limits.so")
            flags = ["-O2", "-march=native", "-ffp-contract=fast", "-shared", "-fPIC"]
            source = Path(__file__).with_suffix(".c")
            subprocess.run([os.environ.get("CC", "cc"), *flags, source, "-o", built], check=True)
            self.library = ctypes.CDLL(str(built))
        self.library.MultiplyAndAdd.restype = ctypes.c_double
        self.peak = 0.0

    @staticmethod
    def best_rate(work: Callable[[int], Any]) -> float:
        """`work` takes a thread's number, and returns how much it did."""
        rates = []
        with ThreadPoolExecutor(THREADS) as threads:
            for _ in range(5):
                start = time.perf_counter()
                done = sum(threads.map(work, range(THREADS)))
                rates.append(done / (time.perf_counter() - start))
        return float(max(rates))

    def flops_per_second(self) -> float:
        """The best so far, since a neighbour on a shared machine can halve one measurement."""

        def work(_: int) -> Any:
            steps, factor = ctypes.c_int64(20_000_000), ctypes.c_float(0.5)
            return self.library.MultiplyAndAdd(steps, ctypes.byref(factor))

        self.peak = max(self.peak, self.best_rate(work))
        return self.peak

    def bytes_per_second(self, working_set: int) -> float:
        shares = [aligned((working_set // THREADS,), "uint8") for _ in range(THREADS)]
        for share in shares:
            share[:] = 1
        passes = max(1, (512 << 20) // working_set)

        def work(thread: int) -> int:
            start, size = ctypes.c_void_p(shares[thread].ctypes.data), shares[thread].size
            for _ in range(passes):
                self.library.ReadAll(start, ctypes.c_size_t(size))
            return int(passes * size)

        return self.best_rate(work)
