"""Tenon, a tensor compiler: plain loops and ONNX models, as fast code for CPUs and GPUs."""

from tenon._compile import compile, load
from tenon._errors import Error, InternalError
from tenon._jit import jit
from tenon._kernel import Kernel
from tenon._language import T
from tenon._model import Model
from tenon._native import Array
from tenon._process import get_num_threads, set_num_threads, to_device

__all__ = [
    "Array",
    "Error",
    "InternalError",
    "Kernel",
    "Model",
    "T",
    "compile",
    "get_num_threads",
    "jit",
    "load",
    "set_num_threads",
    "to_device",
]


def __getattr__(name: str) -> str:
    if name != "__version__":
        raise AttributeError(f"module 'tenon' has no attribute {name!r}")
    import importlib.metadata  # It is slow to import, and seldom needed.

    return importlib.metadata.version("tenon-compiler")
