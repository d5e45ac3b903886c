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


def prepare(case: Case, arguments: list[Array]) -> Call:
    with tempfile.TemporaryDirectory() as folder:
        built = Path(folder, "kernel.so")
        flags = [f"-D{name}={size}" for name, size in case.sizes.items()]
        flags += [f"--threads={THREADS}", "--symbol=kernel", f"-o={built}"]
        subprocess.run([os.environ["TENON"], "build", case.script, *flags], check=True)
        library = ctypes.CDLL(str(built))
    library.TenonContextCreate.restype = ctypes.c_void_p
    capsules = {index: array.__dlpack__() for index, array in enumerate(arguments)}
    pointers = [library.TenonContextCreate(THREADS)]
    pointers += [unwrap(capsule, b"dltensor") for capsule in capsules.values()]
    kernel, values = library.kernel, [ctypes.c_void_p(pointer) for pointer in pointers]
    # The capsules own what the pointers point to.
    return lambda: capsules and kernel(*values)
