"""Living in a Python process: threads, memory, forks, signals and the exit."""

import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import tenon
from tenon import T

from support import add_one, random, run_program, write_program

# Lowering this takes many seconds.
LONG_SCRIPT = """
    lines = ["@T.prim_func", "def long(A: T.Buffer((9000, 64, 64)), B: T.Buffer((64, 64))):"]
    for n in range(1500):
        lines += [f"  for i, j, k in T.grid(64, 64, {8 + n % 50}):"]
        lines += [f"    A[{n + 1}, i, j] += T.exp(A[{n}, i, k] * {n}.5) * B[k, j]"]
    script = "\\n".join(lines)
"""


def test_edits_leave_threads_and_memory_level(tmp_path: Path) -> None:
    program = """
        def level():
            status = dict(line.split(":") for line in open("/proc/self/status"))
            return int(status["Threads"]), int(status["VmRSS"].split()[0])

        path, x = sys.argv[0] + ".edited", random(100_000)
        for edit in range(1100):
            text = "@tenon.jit\\ndef add(X: T.Buffer((100000,)), Y: T.Buffer((100000,))):\\n"
            text += f" for i in range(100000): Y[i] = X[i] + {edit}\\n"
            with open(path, "w") as file:
                file.write(text)
            names = {"tenon": tenon, "T": T}
            exec(compile(text, path, "exec"), names)
            assert (result_of(names["add"], x) == x + edit).all()
            if edit in (100, 1099):
                time.sleep(0.1)
                print(*level())
    """
    threads, kilobytes, later_threads, later_kilobytes = run_program(tmp_path, program).split()
    assert later_threads == threads
    assert int(later_kilobytes) - int(kilobytes) < 8000


def test_all_kernels_share_one_pool_of_a_settable_size(tmp_path: Path) -> None:
    program = """
        def count():
            time.sleep(0.1)
            return len(os.listdir("/proc/self/task"))

        before, x = count(), random(1 << 20)
        for threads in [5, 2]:
            tenon.set_num_threads(threads)
            for kernel in [add_one, tenon.jit(add_one, strict_fp=True)]:
                assert (result_of(kernel, x) == x + 1).all()
            print(tenon.get_num_threads(), count() - before)
    """
    assert run_program(tmp_path, program).split() == ["5", "4", "2", "1"]
    with pytest.raises(tenon.Error, match="from 1 to"):
        tenon.set_num_threads(0)


def test_a_call_releases_the_gil() -> None:
    @tenon.jit
    def count_until(Flags: T.Buffer((2,), "int32")) -> None:
        Flags[0] = 1
        while (
            T.call_extern("int32", "memcmp", Flags.data, T.address_of(Flags[1]), T.uint64(4)) != 0
        ):
            T.evaluate(T.call_extern("int32", "sched_yield"))

    flags = np.zeros(2, np.int32)
    waiter = threading.Thread(target=count_until, args=[flags], daemon=True)
    waiter.start()
    while flags[0] == 0 and waiter.is_alive():
        pass
    # Python runs here while the kernel does, or the kernel never ends.
    flags[1] = 1
    waiter.join()
    assert flags.tolist() == [1, 1]


def test_each_thread_gets_its_own_result_and_error() -> None:
    def work(n: int) -> None:
        for _ in range(200):
            y = np.zeros(n, np.float32)
            add_one(np.ones(2 * n, np.float32)[::2], y)
            assert (y == 2).all()
            with pytest.raises(tenon.Error, match=rf"has shape \({n + 1},\)"):
                add_one(y, random(n + 1))

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(work, [3, 5000, 20000, 7]))


def test_a_fork_while_other_threads_run_and_compile(tmp_path: Path) -> None:
    program = """
        import threading, warnings
        warnings.simplefilter("ignore")
        x = random(1 << 18)
        def repeat(make):
            while True:
                result_of(make(), x)
        for make in [lambda: add_one, lambda: tenon.jit(add_one)]:
            threading.Thread(target=repeat, args=[make], daemon=True).start()
        for _ in range(20):
            time.sleep(0.01)
            if os.fork() == 0:
                os._exit(0 if (result_of(tenon.jit(add_one), x) == x + 1).all() else 1)
            print(os.wait()[1])
    """
    # The daemon threads are still at work when the program exits.
    assert run_program(tmp_path, program).split() == ["0"] * 20


def test_ctrl_c_ends_a_compilation_that_has_released_the_gil(tmp_path: Path) -> None:
    program = """
    import signal, threading
    threading.Timer(1, os.kill, [os.getpid(), signal.SIGINT]).start()
    try:
        tenon.compile(script)
    except KeyboardInterrupt:
        print(result_of(add_one, np.ones(1, "f")))
    """
    assert run_program(tmp_path, LONG_SCRIPT + program) == "[2.]\n"


def test_ctrl_c_ends_the_command(tmp_path: Path) -> None:
    program = """
    open(sys.argv[0] + ".tir", "w").write(script)
    sys.argv[1:] = ["lower", sys.argv[0] + ".tir", "--passes=simplify", "--print-after=simplify"]
    import tenon.__main__
    tenon.__main__.main()
    """
    command = write_program(tmp_path, LONG_SCRIPT + program)
    with subprocess.Popen(command, stderr=subprocess.PIPE) as process:
        # It is now inside the command, and waits for the rest of its output to be read.
        assert process.stderr and process.stderr.readline() == b"# After simplify\n"
        process.send_signal(signal.SIGINT)
        assert process.wait() == -signal.SIGINT


def test_the_package_shares_no_library_with_the_process(tmp_path: Path) -> None:
    """ONNX's Python package has its own protobuf, Abseil and C++ library, here open to all."""
    program = """
        import onnx
        model = model_of("negate (float[2] x) => (float[2] y) { y = Neg(x) }")
        print(tenon.compile(model)(np.ones(2, "f"))[0])
        onnx.checker.check_model(model)
    """
    command = write_program(tmp_path, program)
    prelude = "import os, runpy, sys; sys.setdlopenflags(os.RTLD_GLOBAL | os.RTLD_NOW); import "
    for first in ["onnx", "tenon"]:
        code = f"{prelude}{first}; runpy.run_path({command[1]!r})"
        assert subprocess.check_output([sys.executable, "-c", code]) == b"[-1. -1.]\n"
