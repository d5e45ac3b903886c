"""What a process has one of: its thread pool, and its Vulkan device."""

from typing import Any

from tenon import _native
from tenon._options import count_of

_MAX_THREADS = 4096


def get_num_threads() -> int:
    """How many threads run a call, counting the caller. At first, as many as there are cores."""
    return _native.thread_count()


def set_num_threads(threads: int) -> None:
    """Sets the size of the one pool that all kernels and models share."""
    _native.set_thread_count(count_of(threads, "the number of threads", 1, _MAX_THREADS))


def to_device(array: Any) -> _native.Array:
    """Copies an array to the Vulkan device, where it stays between calls."""
    return _native.copy_array(array, "array", True)
