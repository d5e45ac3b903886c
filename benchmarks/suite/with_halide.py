"""Each kernel as a Halide pipeline of constant size, scheduled by Adams2019.

Halide lists a function's dimensions innermost first.
"""

import importlib
import os
from functools import partial
from pathlib import Path
from typing import Any

from cases import THREADS, Array, Call, Case

os.environ["HL_NUM_THREADS"] = str(THREADS)
hl = importlib.import_module("halide")
hl.load_plugin(str(next(Path(hl.__path__[0]).glob("lib*/libautoschedule_adams2019.so"))))

VARS = x, y, z, w = [hl.Var(name) for name in "xyzw"]


def stage(rank: int, value: Any) -> Any:
    func = hl.Func()
    func[tuple(VARS[:rank])] = value
    return func


def total(rank: int, term: Any) -> Any:
    func = stage(rank, hl.cast((term * 1).type(), 0))
    func[tuple(VARS[:rank])] += term
    return func


def extreme(rank: int, term: Any, pick: Any, start: float) -> Any:
    func, point = stage(rank, hl.f32(start)), tuple(VARS[:rank])
    func[point] = pick(func[point], term)
    return func


def over(*extents: int) -> Any:
    return hl.RDom([(0, extent) for extent in extents])


def softmax_parts(scores: Any, length: int, rank: int) -> tuple[Any, Any]:
    """The exponentials along the first dimension, and their sums."""
    k = over(length).x
    row = (k, *VARS[: rank - 1])
    most = extreme(rank - 1, scores[row], hl.max, -3e38)
    exp = stage(rank, hl.exp(scores[tuple(VARS[:rank])] - most[tuple(VARS[1:rank])]))
    return exp, total(rank - 1, exp[row])


def define(case: Case, images: list[Any]) -> Any:
    a, b, c = [*images, None, None][:3]
    length = case.inputs[0][-1]
    k = over(length).x
    match case.kernel:
        case "matmul" | "matmul_dynamic" | "matmul_f16" | "matmul_i8":
            wide = hl.i32 if case.kernel == "matmul_i8" else hl.f32
            return stage(2, total(2, wide(a[k, y]) * wide(b[x, k]))[x, y])
        case "dense_gelu":
            h = total(2, a[k, y] * b[k, x])[x, y] + c[x]
            return stage(2, hl.f32(0.5) * h * (1 + hl.erf(h * hl.f32(0.5**0.5))))
        case "attention":
            scores = stage(3, total(3, a[k, y, z] * b[k, x, z])[x, y, z] * hl.f32(0.125))
            exp, sums = softmax_parts(scores, case.output[1], 3)
            j = over(case.output[1]).x
            return stage(3, total(3, exp[j, y, z] * c[x, j, z])[x, y, z] / sums[y, z])
        case "conv2d":
            r, padded = over(3, 3, case.inputs[0][0]), hl.BoundaryConditions.constant_exterior(a, 0)
            term = padded[x + r.x - 1, y + r.y - 1, r.z] * b[r.x, r.y, r.z, z]
            return stage(3, total(3, term)[x, y, z])
        case "depthwise":
            padded = hl.BoundaryConditions.constant_exterior(a, 0)
            taps = [(r, s) for r in range(3) for s in range(3)]
            return stage(3, sum(padded[x + s - 1, y + r - 1, z] * b[s, r, z] for r, s in taps))
        case "gemv":
            return stage(1, total(1, a[k, x] * b[k])[x])
        case "gemv_q4":
            k = over(length * 8).x
            digit = (a[k // 8, x] >> hl.u32(k % 8 * 4)) & 15
            return stage(1, total(1, (hl.f32(digit) - 8) * b[k // 32, x] * c[k])[x])
        case "softmax":
            exp, sums = softmax_parts(a, length, 2)
            return stage(2, exp[x, y] / sums[y])
        case "layer_norm":
            mean = stage(1, total(1, a[k, x])[x] / length)
            squares = total(1, (a[k, x] - mean[x]) * (a[k, x] - mean[x]))
            scale = stage(1, 1 / hl.sqrt(squares[x] / length + hl.f32(1e-5)))
            return stage(2, (a[x, y] - mean[y]) * scale[y] * b[x] + c[x])
        case "blur":
            row = stage(2, (a[x, y] + a[x + 1, y] + a[x + 2, y]) / 3)
            return stage(2, (row[x, y] + row[x, y + 1] + row[x, y + 2]) / 3)
        case "transpose":
            return stage(2, a[y, x])
        case "rms_norm":
            squares = total(1, a[k, x] * a[k, x])
            scale = stage(1, 1 / hl.sqrt(squares[x] / length + hl.f32(1e-5)))
            return stage(2, a[x, y] * scale[y] * b[x])
        case "conv2d_nhwc":
            r, padded = over(length, 3, 3), hl.BoundaryConditions.constant_exterior(a, 0)
            term = padded[r.x, 2 * y + r.y - 1, 2 * z + r.z - 1] * b[x, r.x, r.y, r.z]
            return stage(3, total(3, term)[x, y, z])
        case "distances":
            return stage(2, total(2, (a[k, y] - b[k, x]) * (a[k, y] - b[k, x]))[x, y])
        case "min_plus":
            return stage(2, extreme(2, a[k, y] + b[x, k], hl.min, 3e38)[x, y])
        case "max_pool":
            return stage(
                3, hl.max(*(a[2 * x + s, 2 * y + r, z] for r in range(3) for s in range(3)))
            )
        case "batch_matmul":
            return stage(3, total(3, a[k, y, z] * b[x, k, z])[x, y, z])
        case "vector_matrix":
            return stage(1, total(1, a[k] * b[x, k])[x])
        case "column_variance":
            rows = case.inputs[0][0]
            k = over(rows).x
            mean = stage(1, total(1, a[x, k])[x] / rows)
            return stage(1, total(1, (a[x, k] - mean[x]) * (a[x, k] - mean[x]))[x] / rows)
        case "gram":
            k = over(case.inputs[0][0]).x
            return stage(2, total(2, a[y, k] * b[x, k])[x, y])
        case "swiglu":
            return stage(2, a[x, y] / (1 + hl.exp(-a[x, y])) * b[x, y])
    return None


def prepare(case: Case, arguments: list[Array]) -> Call | None:
    buffers = [hl.Buffer(array) for array in arguments]
    images = [hl.ImageParam(buffer.type(), buffer.dimensions()) for buffer in buffers[:-1]]
    result = define(case, images)
    if result is None:
        return None
    for image, shape in zip(
        [*images, result.output_buffer()], [*case.inputs, case.output], strict=True
    ):
        for dimension, extent in enumerate(reversed(shape)):
            image.dim(dimension).set_bounds(0, extent).set_estimate(0, extent)
    result.set_estimates([(0, extent) for extent in reversed(case.output)])
    pipeline, target = hl.Pipeline(result), hl.get_host_target()
    pipeline.apply_autoscheduler(
        target, hl.AutoschedulerParams("Adams2019", {"parallelism": str(THREADS)})
    )
    return partial(pipeline.compile_to_callable(images, target), *buffers)
