"""Calls of TVM's operator library, each on small inputs."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from tvm import te, topi

Shape = tuple[int, ...]


@dataclass(frozen=True)
class Input:
    """A tensor of random values in [low, high)."""

    shape: Shape
    dtype: str = "float32"
    low: float = -2
    high: float = 2


@dataclass(frozen=True)
class Operator:
    name: str
    compute: Callable[..., Any]
    inputs: tuple[Input, ...]
    # Whether the first dimension of the first input is a variable.
    symbolic: bool = False

    def function(self) -> Any:
        shapes: list[list[Any]] = [list(each.shape) for each in self.inputs]
        if self.symbolic:
            shapes[0][0] = te.var("n", "int64")
        tensors = [
            te.placeholder(shape, each.dtype, f"x{i}")
            for i, (shape, each) in enumerate(zip(shapes, self.inputs, strict=True))
        ]
        results = self.compute(*tensors)
        outputs = [results] if isinstance(results, te.Tensor) else list(results)
        return te.create_prim_func(tensors + outputs).with_attr("global_symbol", "main")


def _op(name: str, compute: Callable[..., Any], *inputs: Shape | Input) -> Operator:
    return Operator(name, compute, tuple(x if isinstance(x, Input) else Input(x) for x in inputs))


def _elementwise() -> list[Operator]:
    shape = (5, 24)
    anywhere = (
        "abs asinh atan ceil cos cosh erf exp fast_erf fast_exp fast_tanh floor isfinite isinf "
        "isnan negative round sigmoid sign sin sinh tanh trunc"
    )
    unary = {
        anywhere: Input(shape),
        "acos asin atanh tan": Input(shape, low=-0.9, high=0.9),
        "acosh log log2 log10 rsqrt sqrt": Input(shape, low=1.1, high=9),
        "bitwise_not": Input(shape, "int16", -99, 99),
    }
    binary = {
        "add subtract multiply maximum minimum atan2 log_add_exp less not_equal": (
            Input(shape),
            Input(shape[1:]),
        ),
        "divide power mod": (Input(shape, low=0.5), Input(shape[1:], low=0.5)),
        "floor_divide floor_mod bitwise_and bitwise_xor left_shift right_shift": (
            Input(shape, "int32", -99, 99),
            Input(shape[1:], "int32", 1, 9),
        ),
    }
    return [_op(n, getattr(topi, n), x) for names, x in unary.items() for n in names.split()] + [
        _op(n, getattr(topi, n), *xs) for names, xs in binary.items() for n in names.split()
    ]


def _layers() -> list[Operator]:
    nn = topi.nn
    image = (1, 4, 10, 10)

    def pool(kind: str) -> Callable[..., Any]:
        return lambda x: nn.pool2d(x, (3, 3), (2, 2), (1, 1), (1, 1, 1, 1), kind)

    return [
        _op("matmul", topi.matmul, (24, 40), (40, 16)),
        _op("gemv", nn.dense, (1, 128), (48, 128)),
        _op("dense_bias_relu", lambda *x: nn.relu(nn.dense(*x)), (9, 32), (20, 32), (20,)),
        _op(
            "dense_int8",
            lambda a, b: nn.dense(a, b, out_dtype="int32"),
            Input((8, 32), "int8", -99, 99),
            Input((16, 32), "int8", -99, 99),
        ),
        _op(
            "dense_float16",
            lambda a, b: nn.dense(a, b, out_dtype="float32"),
            Input((8, 32), "float16"),
            Input((16, 32), "float16"),
        ),
        _op("batch_matmul", nn.batch_matmul, (3, 8, 16), (3, 12, 16)),
        _op("einsum", lambda a, b: topi.einsum("bij,jk->bki", a, b), (2, 6, 8), (8, 4)),
        _op("conv1d", lambda x, w: nn.conv1d_ncw(x, w, 1, 1, 1), (1, 4, 16), (6, 4, 3)),
        _op("conv2d", lambda x, w: nn.conv2d_nchw(x, w, 1, 1, 1), image, (8, 4, 3, 3)),
        _op("conv2d_nhwc", lambda x, w: nn.conv2d_nhwc(x, w, 2, 1, 1), image, (3, 3, 10, 8)),
        _op("depthwise", lambda x, w: nn.depthwise_conv2d_nchw(x, w, 1, 1, 1), image, (4, 1, 3, 3)),
        _op(
            "conv2d_transpose",
            lambda x, w: nn.conv2d_transpose_nchw(x, w, (2, 2), 1, "float32", (0, 0)),
            (1, 2, 5, 5),
            (2, 3, 3, 3),
        ),
        _op("max_pool", pool("max"), image),
        _op("avg_pool", pool("avg"), image),
        _op("adaptive_pool", lambda x: nn.adaptive_pool(x, (3, 3), "avg"), image),
        _op("softmax", nn.softmax, (6, 100)),
        _op("log_softmax", nn.log_softmax, (6, 100)),
        _op("layer_norm", lambda x, g, b: nn.layer_norm(x, g, b, [1]), (6, 96), (96,), (96,)),
        _op("rms_norm", lambda x, g: nn.rms_norm(x, g, [1]), (6, 96), (96,)),
        _op("lrn", lambda x: nn.lrn(x, 3), image),
        _op("resize", lambda x: topi.image.resize2d(x, [0.0] * 4, (7, 13)), image),
        _op("sum_rows", lambda x: topi.sum(x, 1), (7, 200)),
        _op("max_columns", lambda x: topi.max(x, 0), (50, 12)),
        _op("sum_all", topi.sum, (9, 30)),
        _op("argmax", lambda x: topi.argmax(x, 1), (7, 90)),
        _op("transpose", topi.transpose, (12, 20)),
        Operator("softmax_of_n", nn.softmax, (Input((5, 64)),), symbolic=True),
        Operator("dense_of_n", nn.dense, (Input((7, 32)), Input((16, 32))), symbolic=True),
    ]


def _movements() -> list[Operator]:
    block = (3, 4, 6)
    return [
        _op("reshape", lambda x: topi.reshape(x, (9, 8)), block),
        _op("concatenate", lambda a, b: topi.concatenate([a, b], 1), block, (3, 2, 6)),
        _op("split", lambda x: topi.split(x, 2, 2), block),
        _op("slice", lambda x: topi.strided_slice(x, [0, 3, 1], [3, 0, 6], [2, -1, 2]), block),
        _op("pad", lambda x: topi.nn.pad(x, [0, 1, 2]), block),
        _op("mirror_pad", lambda x: topi.nn.mirror_pad(x, [0, 1, 2], [0, 1, 2]), block),
        _op("tile", lambda x: topi.tile(x, (2, 1, 2)), block),
        _op("flip", lambda x: topi.flip(x, 1), block),
        _op("take", lambda x, i: topi.take(x, i, 1), block, Input((5,), "int64", 0, 4)),
        _op("gather", lambda x, i: topi.gather(x, 2, i), block, Input(block, "int32", 0, 6)),
        _op("where", topi.where, Input(block, "bool", 0, 2), block, block),
        _op("clip", lambda x: topi.clip(x, -1.0, 0.5), block),
        _op("cast", lambda x: topi.cast(x * 40, "int8"), block),
        _op("cumsum", lambda x: topi.cumsum(x, 1), block),
        _op(
            "scatter_elements",
            lambda x, i, u: topi.scatter_elements(x, i, u, 1, "add"),
            (4, 6),
            Input((4, 3), "int64", 0, 6),
            (4, 3),
        ),
        _op("searchsorted", topi.searchsorted, (8,), (5,)),
        _op(
            "fixed_point_multiply",
            lambda x: topi.fixed_point_multiply(x, 1395864320, -2),
            Input(block, "int32", -99999, 99999),
        ),
    ]


ELEMENTWISE = _elementwise()
STRUCTURED = _layers() + _movements()
