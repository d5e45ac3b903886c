"""Which arrays a kernel takes."""

import sys
from typing import Any

import numpy as np
import pytest
import tenon
from tenon import T

from support import add_one, random, result_of


@tenon.jit
def product(A: T.Buffer(("m", "k")), B: T.Buffer(("k", "n")), C: T.Buffer(("m", "n"))) -> None:
    for i, j in T.grid(A.shape[0], B.shape[1]):
        for k in range(A.shape[1]):
            C[i, j] += A[i, k] * B[k, j]


@tenon.jit
def through_a_view(A: T.Buffer((4, 6)), B: T.Buffer((4, 6))) -> None:
    flat = T.decl_buffer((24,), "float32", data=A.data)
    for i, j in T.grid(4, 6):
        B[i, j] = flat[i * 6 + j]


def unaligned(rows: int, columns: int) -> Any:
    array = np.zeros(rows * columns * 4 + 1, np.uint8)[1:].view(np.float32).reshape(rows, columns)
    array[...] = random(rows, columns)
    return array


LAYOUTS = {
    "transposed": lambda m, n: random(n, m).T,
    "sliced": lambda m, n: random(m + 3, n + 5)[2 : m + 2, 1 : n + 1],
    "stepped": lambda m, n: random(2 * m, 3 * n)[::2, ::3],
    "reversed": lambda m, n: random(m, n)[::-1, ::-1],
    "all_at_once": lambda m, n: random(2 * n, 3 * m)[::-2, ::3].T,
    "unaligned": unaligned,
}
BROADCAST = {
    "rows": lambda m, n: np.broadcast_to(random(n), (m, n)),
    "columns": lambda m, n: np.broadcast_to(random(m, 1), (m, n)),
    "one_number": lambda m, n: np.broadcast_to(np.float32(2), (m, n)),
}


@pytest.mark.parametrize("name", LAYOUTS | BROADCAST)
def test_any_strides(name: str) -> None:
    make = (LAYOUTS | BROADCAST)[name]
    for m, k, n in [(37, 21, 50), (5, 3, 2), (1, 7, 1), (0, 2, 3)]:
        a, b, c = make(m, k), make(k, n), LAYOUTS.get(name, random)(m, n)
        expected = c + a @ b
        product(a, b, c)
        np.testing.assert_allclose(c, expected, rtol=1e-5)
    np.testing.assert_array_equal(result_of(through_a_view, make(4, 6)), make(4, 6))


def test_nothing_is_written_between_the_elements() -> None:
    table = np.zeros((5, 3), np.float32)
    add_one(table[:, 0], table[::-1, 2])
    assert table.tolist() == [[0, 0, 1]] * 5


def test_a_kernel_sees_the_arrays_own_memory() -> None:
    @tenon.jit
    def address(X: T.Buffer(("n",), "uint8")) -> T.uint64:
        return T.call_extern("uint64", "memchr", X.data, 7, T.uint64(X.shape[0]))

    x = np.array([1, 7], np.uint8)
    assert address(x) == x.ctypes.data + 1


def test_a_read_only_array_is_only_an_input() -> None:
    frozen = np.frombuffer(bytes(12), np.float32)
    assert result_of(add_one, frozen).tolist() == [1, 1, 1]
    with pytest.raises(tenon.Error, match="'Y' is written, but is read-only"):
        add_one(random(3), frozen)


def test_an_output_must_not_share_elements() -> None:
    x = random(8)
    repeated = np.lib.stride_tricks.as_strided(random(1), (8,), (0,))
    for arguments in [(x, x), (x[::2], x[2:6]), (x, x[::-1]), (x, repeated)]:
        with pytest.raises(tenon.Error, match="overlap"):
            add_one(*arguments)
    np.testing.assert_array_equal(x, random(8))


@pytest.mark.parametrize(
    ("b", "message"),
    [
        (np.zeros((3, 4)), "'B' must have dtype float32, but has dtype float64"),
        (np.zeros((3, 4), np.complex64), "has dtype complex64"),
        (random(5, 4), r"'B' must have shape \(3, 4\), but has shape \(5, 4\)"),
        (random(4, 5).T, r"'B' must have shape \(3, 4\), but has shape \(5, 4\)"),
        (random(6)[::2], r"'B' must have shape \(3, 4\), but has shape \(3,\)"),
        (np.zeros((3, 4), ">f4"), "'B', of dtype >f4, cannot be shared"),
        ([[1.0] * 4] * 3, "'B' must be an array, not list"),
        (None, "'B' must be an array, not NoneType"),
    ],
)
def test_a_wrong_argument_is_named(b: Any, message: str) -> None:
    with pytest.raises(tenon.Error, match=message):
        product(random(2, 3), b, random(2, 4))


def test_a_library_from_before_versioned_dlpack() -> None:
    class Old:
        def __init__(self, array: Any) -> None:
            self.array = array

        def __dlpack__(self, stream: Any = None) -> Any:
            return self.array.__dlpack__()

    x, y = random(5), random(5)
    add_one(Old(x), Old(y))
    np.testing.assert_array_equal(y, x + 1)


def test_a_call_keeps_no_reference() -> None:
    x, y = random(6), random(6)
    before = sys.getrefcount(x)
    add_one(x, y)
    with pytest.raises(tenon.Error):
        add_one(x, y[1:])
    assert sys.getrefcount(x) == before


@pytest.mark.parametrize("cpu", ["", "x86-64"])
@pytest.mark.parametrize("dtype", ["bool", "uint8", "int64", "float16", "float64"])
def test_each_type(dtype: str, cpu: str) -> None:
    @tenon.jit(cpu=cpu)
    def convert(X: T.Buffer(("n",), "float64"), Y: T.Buffer(("n",), dtype)) -> None:
        for i in range(X.shape[0]):
            Y[i] = T.floor(X[i]) * 1.5

    x, y = np.arange(21.0), np.zeros(21, dtype)
    convert(x, y)
    np.testing.assert_array_equal(y, (x * 1.5).astype(dtype))
