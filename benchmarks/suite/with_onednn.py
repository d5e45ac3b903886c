"""oneDNN's primitives. A convolution has its weights packed ahead, and reorders its images."""

import ctypes
import os
import sys
from ctypes import byref, c_float, c_void_p
from functools import partial
from typing import Any

from cases import THREADS, Array, Call, Case, aligned

# The values of the enumerations in dnnl_types.h.
TYPES = {"float16": 1, "float32": 3, "int32": 4, "int8": 5}
SOURCE, DESTINATION, WEIGHTS, BIAS, SCALE, SHIFT = 1, 17, 33, 41, 51, 52
QUERIES = {SOURCE: 129, WEIGHTS: 131, DESTINATION: 133}
INFERENCE, ANY_LAYOUT, DIRECT, GELU, SOFTMAX = 96, 1, 1, 49, 196608
USES_SCALE, USES_SHIFT, IS_RMS = 2, 4, 32

os.environ["OMP_NUM_THREADS"] = str(THREADS)
dnnl = ctypes.CDLL(f"{sys.prefix}/lib/libdnnl.so")
dnnl.dnnl_primitive_desc_query_md.restype = c_void_p


class Argument(ctypes.Structure):
    _fields_ = (("role", ctypes.c_int), ("memory", c_void_p))


def create(function: str, *arguments: Any) -> c_void_p:
    handle = c_void_p()
    if getattr(dnnl, f"dnnl_{function}")(byref(handle), *arguments) != 0:
        raise NotImplementedError(function)
    return handle


engine = create("engine_create", 1, ctypes.c_size_t(0))
stream = create("stream_create", engine, 1)
temporaries: list[Array] = []


def temporary(*shape: int) -> Array:
    temporaries.append(aligned(shape))
    return temporaries[-1]


def dims(*values: int) -> Any:
    return (ctypes.c_int64 * 12)(*values)


def layout(array: Array, is_free: bool = False) -> c_void_p:
    shape = (array.ndim, dims(*array.shape), TYPES[array.dtype.name])
    if is_free:
        return create("memory_desc_create_with_tag", *shape, ANY_LAYOUT)
    strides = dims(*(stride // array.itemsize for stride in array.strides))
    return create("memory_desc_create_with_strides", *shape, strides)


def memory(array: Array) -> c_void_p:
    return create("memory_create", layout(array), engine, c_void_p(array.ctypes.data))


def bind(description: c_void_p, operands: dict[int, Any]) -> Call:
    """Each operand is an array, or oneDNN's own memory."""
    pairs = [
        Argument(role, x if isinstance(x, c_void_p) else memory(x)) for role, x in operands.items()
    ]
    primitive = create("primitive_create", description)
    table = (Argument * len(pairs))(*pairs)
    return partial(dnnl.dnnl_primitive_execute, primitive, stream, len(pairs), table)


def in_turn(*calls: Call) -> Call:
    return lambda: [call() for call in calls]


def describe(primitive: str, *arguments: Any) -> c_void_p:
    return create(f"{primitive}_forward_primitive_desc_create", engine, INFERENCE, *arguments, None)


def reorder(from_layout: c_void_p, source: Any, to_layout: c_void_p, destination: Any) -> Call:
    description = create(
        "reorder_primitive_desc_create", from_layout, engine, to_layout, engine, None
    )
    return bind(description, {SOURCE: source, DESTINATION: destination})


def copy(source: Array, destination: Array) -> Call:
    return reorder(layout(source), source, layout(destination), destination)


def matmul(a: Array, b: Array, c: Array, bias: Array = None, then: tuple[Any, ...] = ()) -> Call:
    attributes, steps = create("primitive_attr_create"), create("post_ops_create")
    if then:
        dnnl.dnnl_post_ops_append_eltwise(steps, then[0], c_float(then[1]), c_float(0))
    dnnl.dnnl_primitive_attr_set_post_ops(attributes, steps)
    layouts = (layout(a), layout(b), None if bias is None else layout(bias), layout(c))
    description = create("matmul_primitive_desc_create", engine, *layouts, attributes)
    biases = {} if bias is None else {BIAS: bias}
    return bind(description, {SOURCE: a, WEIGHTS: b, DESTINATION: c} | biases)


def softmax(x: Array, y: Array, axis: int) -> Call:
    return bind(
        describe("softmax", SOFTMAX, layout(x), layout(y), axis), {SOURCE: x, DESTINATION: y}
    )


def convolution(x: Array, w: Array, y: Array, stride: int = 1) -> Call:
    """Takes its arrays with channels first, whatever their order in memory."""
    layouts = (layout(x, True), layout(w, True), None, layout(y, True))
    padding = dims(1, 1)
    description = describe(
        "convolution", DIRECT, *layouts, dims(stride, stride), dims(), padding, padding
    )
    operands, steps = {}, {}
    for role, array in {SOURCE: x, WEIGHTS: w, DESTINATION: y}.items():
        wanted = c_void_p(dnnl.dnnl_primitive_desc_query_md(description, QUERIES[role], 0))
        if dnnl.dnnl_memory_desc_equal(wanted, layout(array)):
            operands[role] = array
            continue
        operands[role] = create("memory_create", wanted, engine, c_void_p(-1))
        ours, theirs = (layout(array), array), (wanted, operands[role])
        steps[role] = reorder(*theirs, *ours) if role == DESTINATION else reorder(*ours, *theirs)
    steps.get(WEIGHTS, in_turn())()
    before, after = steps.get(SOURCE, in_turn()), steps.get(DESTINATION, in_turn())
    return in_turn(before, bind(description, operands), after)


def norm(x: Array, y: Array, flags: int, factors: dict[int, Array]) -> Call:
    description = describe("layer_normalization", layout(x), layout(y), None, c_float(1e-5), flags)
    return bind(description, {SOURCE: x, DESTINATION: y} | factors)


def prepare(case: Case, arguments: list[Array]) -> Call | None:
    a, b, y = arguments[0], arguments[1], arguments[-1]
    match case.kernel:
        case "matmul" | "matmul_dynamic" | "matmul_i8" | "batch_matmul":
            return matmul(a, b, y)
        case "matmul_f16":
            wide_a, wide_b = temporary(*a.shape), temporary(*b.shape)
            return in_turn(copy(a, wide_a), copy(b, wide_b), matmul(wide_a, wide_b, y))
        case "dense_gelu":
            return matmul(a, b.T, y, arguments[2][None], (GELU, 0))
        case "attention":
            linear, scores = 38, temporary(*a.shape[:2], a.shape[1])
            return in_turn(
                matmul(a, b.mT, scores, then=(linear, 0.125)),
                softmax(scores, scores, 2),
                matmul(scores, arguments[2], y),
            )
        case "conv2d":
            return convolution(a[None], b, y[None])
        case "depthwise":
            return convolution(a[None], b[:, None, None], y[None])
        case "gemv":
            return matmul(b.reshape(1, -1), a.T, y.reshape(1, -1))
        case "softmax":
            return softmax(a, y, 1)
        case "layer_norm":
            return norm(a, y, USES_SCALE | USES_SHIFT, {SCALE: b, SHIFT: arguments[2]})
        case "transpose":
            return copy(a.T, y)
        case "rms_norm":
            return norm(a, y, USES_SCALE | IS_RMS, {SCALE: b})
        case "conv2d_nhwc":
            image, result = (each[None].transpose(0, 3, 1, 2) for each in (a, y))
            return convolution(image, b.transpose(3, 2, 0, 1), result, stride=2)
        case "vector_matrix":
            return matmul(a.reshape(1, -1), b, y.reshape(1, -1))
        case "gram":
            return matmul(a.T, b, y)
    return None
