"""The kernels as `tenon build` compiles them, with no schedule given."""

import ctypes
import os
import subprocess
import tempfile
from pathlib import Path

from cases import THREADS, Array, Call, Case

unwrap = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


def build(case: Case, *more: str) -> ctypes.CDLL:
    with tempfile.TemporaryDirectory() as folder:
        built = Path(folder, "kernel.so")
        flags = [*more, *(f"-D{name}={size}" for name, size in case.sizes.items())]
        flags += [f"--threads={THREADS}", "--symbol=kernel", f"-o={built}"]
        command = [os.environ["TENON"], "build", str(case.script), *flags]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode != 0:
            raise RuntimeError(done.stderr)
        return ctypes.CDLL(str(built))


def prepare(case: Case, arguments: list[Array]) -> Call:
    library = build(case)
    library.TenonContextCreate.restype = ctypes.c_void_p
    capsules = {index: array.__dlpack__() for index, array in enumerate(arguments)}
    pointers = [library.TenonContextCreate(THREADS)]
    pointers += [unwrap(capsule, b"dltensor") for capsule in capsules.values()]
    kernel, values = library.kernel, [ctypes.c_void_p(pointer) for pointer in pointers]
    # The capsules own what the pointers point to.
    return lambda: capsules and kernel(*values)
