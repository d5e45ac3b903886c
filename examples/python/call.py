"""Calls a built kernel on NumPy's arrays, and on PyTorch's if it is installed, with no copy.

tenon build examples/aot/matmul.tir -o matmul.so
pip install apache-tvm-ffi numpy
python examples/python/call.py ./matmul.so
"""

import ctypes
import importlib
import importlib.util
import sys
from collections.abc import Callable
from typing import Any

import numpy as np


def with_tvm_ffi(path: str) -> Any:
    return importlib.import_module("tvm_ffi").load_module(path)["matmul"]


def with_ctypes(path: str) -> Callable[..., None]:
    """Needs no package: a DLPack capsule points to a DLTensor, which is what the kernel takes."""
    library = ctypes.CDLL(path)
    library.TenonContextCreate.restype = ctypes.c_void_p
    context = ctypes.c_void_p(library.TenonContextCreate(0))
    unwrap = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
        ("PyCapsule_GetPointer", ctypes.pythonapi)
    )

    def call(*arrays: Any) -> None:
        capsules = [array.__dlpack__() for array in arrays]
        tensors = [ctypes.c_void_p(unwrap(capsule, b"dltensor")) for capsule in capsules]
        if library.matmul(context, *tensors) != 0:
            # The text follows the context's eight pointers.
            raise ValueError(ctypes.string_at((context.value or 0) + 64).decode())

    return call


def main(path: str) -> None:
    kinds: dict[str, Callable[[Any], Any]] = {"NumPy": np.asarray}
    if importlib.util.find_spec("torch"):
        kinds["PyTorch"] = importlib.import_module("torch").from_numpy
    random = np.random.default_rng(1)
    a = random.integers(-3, 4, (50, 128)).astype(np.float32)
    b = random.integers(-3, 4, (128, 192)).astype(np.float32)
    for load in (with_tvm_ffi, with_ctypes):
        matmul = load(path)
        for kind, view in kinds.items():
            c = np.zeros((50, 192), np.float32)
            matmul(view(a), view(b), view(c))
            np.testing.assert_array_equal(c, a @ b)
            print(f"{load.__name__}, {kind}: the product is right")
        try:
            matmul(a, a, c)
        except ValueError as error:
            print(f"A wrong shape raises: {str(error).splitlines()[0]}")


if __name__ == "__main__":
    main(sys.argv[1])
