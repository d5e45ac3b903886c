"""The workloads: their arguments, the right result, and how much work that is."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

THREADS = 2

Array = Any
Shape = tuple[int, ...]
# Computes the output, into the array that it was prepared with.
Call = Callable[[], Any]


@dataclass(frozen=True)
class Case:
    kernel: str
    inputs: list[Shape]
    output: Shape
    reference: Callable[..., Array]
    flops: float = 0  # Only where multiply-adds are what limits it.
    types: tuple[str, ...] = ()  # Of the first arguments. The others are float32.
    sizes: dict[str, int] = field(default_factory=dict)
    is_held_out: bool = False  # Written after the rules were.

    @property
    def name(self) -> str:
        return " ".join([self.kernel, "x".join(map(str, self.sizes.values()))]).strip()

    @property
    def script(self) -> Path:
        return Path(__file__).parent.parent / "kernels" / f"{self.kernel}.tir"

    def layouts(self) -> list[tuple[Shape, str]]:
        types = [*self.types, *["float32"] * (len(self.inputs) + 1)]
        return list(zip([*self.inputs, self.output], types, strict=False))

    def bytes(self) -> int:
        return sum(math.prod(shape) * np.dtype(kind).itemsize for shape, kind in self.layouts())

    def arguments(self) -> list[Array]:
        """The same inputs every time, and then a zeroed output."""
        random = np.random.default_rng(1)
        arrays = [aligned(shape, kind) for shape, kind in self.layouts()]
        for array in arrays[:-1]:
            if array.dtype.kind == "f":
                array[...] = random.random(array.shape, np.float32) * 2 - 1
            else:
                limits = np.iinfo(array.dtype)
                array[...] = random.integers(limits.min, limits.max, array.shape, array.dtype, True)
        return arrays

    def expected(self) -> Array:
        inputs = self.arguments()[:-1]
        return self.reference(*(x if x.dtype.kind == "u" else x.astype(float) for x in inputs))


def aligned(shape: Shape, kind: str = "float32") -> Array:
    """Zeros that start on a cache line, as a framework's tensors do."""
    size = math.prod(shape) * np.dtype(kind).itemsize
    memory = np.zeros(size + 64, np.uint8)
    start = -memory.ctypes.data % 64
    return memory[start : start + size].view(kind).reshape(shape)


def agrees(actual: Array, expected: Array) -> bool:
    tolerance = 1e-4 * np.abs(expected).max() if actual.dtype.kind == "f" else 0
    return bool(np.abs(actual - expected).max() <= tolerance)


def softmax(x: Array) -> Array:
    exp = np.exp(x - x.max(-1, keepdims=True))
    return exp / exp.sum(-1, keepdims=True)


def layer_norm(x: Array, gamma: Array, beta: Array) -> Array:
    return (x - x.mean(1, keepdims=True)) / np.sqrt(x.var(1, keepdims=True) + 1e-5) * gamma + beta


def dense_gelu(x: Array, w: Array, bias: Array) -> Array:
    h = x @ w.T + bias
    return 0.5 * h * (1 + np.vectorize(math.erf)(h / math.sqrt(2)))


def gemv_q4(q: Array, scale: Array, x: Array) -> Array:
    digits = (q[:, :, None] >> np.arange(0, 32, 4, dtype=np.uint32) & 15).reshape(*scale.shape, 32)
    return ((digits - 8.0) * scale[:, :, None]).reshape(len(q), -1) @ x


def windows(x: Array, padding: int) -> Array:
    """Every 3 x 3 patch of the last two dimensions."""
    padded = np.pad(x, [(0, 0)] * (x.ndim - 2) + [(padding, padding)] * 2)
    return np.lib.stride_tricks.sliding_window_view(padded, (3, 3), (-2, -1))


def product(kernel: str, m: int, n: int, k: int, resized: bool = False, **more: Any) -> Case:
    sizes = {"M": m, "N": n, "K": k} if resized else {}
    return Case(kernel, [(m, k), (k, n)], (m, n), np.matmul, 2.0 * m * n * k, sizes=sizes, **more)


# What a call costs when there is no work, most of which is Python's.
EMPTY = product("matmul", 1, 1, 1, resized=True)

CASES = [
    product("matmul", 1024, 1024, 1024),
    product("matmul", 1001, 777, 515, resized=True),
    product("matmul", 64, 64, 64, resized=True),
    product("matmul_dynamic", 197, 768, 768),
    product("matmul_f16", 1024, 1024, 1024, types=("float16", "float16")),
    product("matmul_i8", 512, 1024, 1024, types=("int8", "int8", "int32")),
    Case(
        "dense_gelu",
        [(128, 768), (3072, 768), (3072,)],
        (128, 3072),
        dense_gelu,
        2 * 128 * 3072 * 768,
    ),
    Case(
        "attention",
        [(12, 512, 64)] * 3,
        (12, 512, 64),
        lambda q, k, v: softmax(q @ k.mT / 8) @ v,
        4 * 12 * 512 * 512 * 64,
    ),
    Case(
        "conv2d",
        [(64, 56, 56), (64, 64, 3, 3)],
        (64, 56, 56),
        lambda x, w: np.tensordot(w, windows(x, 1), ([1, 2, 3], [0, 3, 4])),
        2 * 64 * 56 * 56 * 64 * 9,
    ),
    Case(
        "depthwise",
        [(96, 112, 112), (96, 3, 3)],
        (96, 112, 112),
        lambda x, w: np.einsum("cyxrs,crs->cyx", windows(x, 1), w),
    ),
    Case("gemv", [(4096, 4096), (4096,)], (4096,), np.matmul),
    Case("gemv_q4", [(4096, 512), (4096, 128), (4096,)], (4096,), gemv_q4, types=("uint32",)),
    Case("softmax", [(4096, 1024)], (4096, 1024), softmax),
    Case("layer_norm", [(4096, 768), (768,), (768,)], (4096, 768), layer_norm),
    Case("blur", [(2562, 1538)], (2560, 1536), lambda x: windows(x, 0).mean((2, 3))),
    Case("transpose", [(4096, 2048)], (2048, 4096), np.transpose),
]

HELD_OUT = [
    Case(
        "rms_norm",
        [(1000, 2560), (2560,)],
        (1000, 2560),
        lambda x, gain: x / np.sqrt((x * x).mean(1, keepdims=True) + 1e-5) * gain,
    ),
    Case(
        "conv2d_nhwc",
        [(56, 56, 96), (3, 3, 96, 128)],
        (28, 28, 128),
        lambda x, w: np.tensordot(
            windows(x.transpose(2, 0, 1), 1)[:, ::2, ::2], w, ([3, 4, 0], [0, 1, 2])
        ),
        2 * 28 * 28 * 128 * 96 * 9,
    ),
    Case(
        "distances",
        [(600, 96), (1500, 96)],
        (600, 1500),
        lambda a, b: np.array([((row - b) ** 2).sum(1) for row in a]),
        2 * 600 * 1500 * 96,
    ),
    Case(
        "min_plus",
        [(500, 500)] * 2,
        (500, 500),
        lambda a, b: np.array([(row[:, None] + b).min(0) for row in a]),
        2 * 500**3,
    ),
    Case(
        "max_pool",
        [(128, 111, 111)],
        (128, 55, 55),
        lambda x: windows(x, 0)[:, ::2, ::2].max((3, 4)),
    ),
    Case(
        "batch_matmul",
        [(192, 40, 56), (192, 56, 48)],
        (192, 40, 48),
        np.matmul,
        2 * 192 * 40 * 48 * 56,
    ),
    Case("vector_matrix", [(3072,), (3072, 5120)], (5120,), np.matmul),
    Case("column_variance", [(6000, 640)], (640,), lambda x: x.var(0)),
    Case(
        "gram", [(8000, 160), (8000, 224)], (160, 224), lambda a, b: a.T @ b, 2 * 160 * 224 * 8000
    ),
    Case("swiglu", [(128, 5632)] * 2, (128, 5632), lambda gate, x: gate / (1 + np.exp(-gate)) * x),
]
CASES += [replace(case, is_held_out=True) for case in HELD_OUT]
