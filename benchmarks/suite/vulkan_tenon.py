"""The kernels as `tenon build --target vulkan` compiles them, with tensors on the device."""

from ctypes import CFUNCTYPE, POINTER, Structure, byref, c_char, c_int32, c_uint64, c_void_p

from cases import Array, Call, Case
from with_tenon import build, unwrap

DL_VULKAN = 7


class Range(Structure):
    _fields_ = (("buffer", c_void_p), ("offset", c_uint64), ("bytes", c_uint64))


class Stream(Structure):
    _fields_ = (
        ("allocate", CFUNCTYPE(c_void_p, c_void_p, c_uint64)),
        ("release", c_void_p),
        ("upload", CFUNCTYPE(c_int32, c_void_p, c_void_p, c_void_p)),
        ("download", CFUNCTYPE(c_int32, c_void_p, c_void_p, c_void_p)),
        ("dispatch", c_void_p),
        ("finish", CFUNCTYPE(c_int32, c_void_p)),
    )


class Context(Structure):
    _fields_ = (
        ("for_cpu", c_void_p * 4),
        ("stream", POINTER(Stream)),
        ("unused", c_void_p * 3),
        ("error", c_char * 1024),
    )


class TensorHead(Structure):
    _fields_ = (("data", c_void_p), ("device_type", c_int32))


def prepare(case: Case, arguments: list[Array], *flags: str) -> Call:
    library, state = build(case, "--target=vulkan", *flags), Context()
    context = byref(state)

    def check(status: int) -> None:
        if status != 0:
            raise RuntimeError(state.error.decode())

    check(library.TenonVulkanOpen(context))
    stream = state.stream.contents
    capsules = [array.__dlpack__() for array in arguments]
    tensors = [TensorHead.from_address(unwrap(capsule, b"dltensor")) for capsule in capsules]
    for array, tensor in zip(arguments, tensors, strict=True):
        place = Range(stream.allocate(context, array.nbytes), 0, array.nbytes)
        check(stream.upload(context, array.ctypes.data, byref(place)))
        tensor.data, tensor.device_type = place.buffer, DL_VULKAN
    pointers = [byref(tensor) for tensor in tensors]

    def call() -> object:
        check(library.kernel(context, *pointers) or stream.finish(context))
        return capsules  # They own what the pointers point to.

    call()
    check(stream.download(context, byref(place), arguments[-1].ctypes.data))
    return call
