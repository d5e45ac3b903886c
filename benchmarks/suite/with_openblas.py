"""The kernels that are one call of BLAS."""

import ctypes
import sys
from functools import partial

from cases import THREADS, Array, Call, Case

ROW_MAJOR, AS_IS, TRANSPOSED = 101, 111, 112
ONE, ZERO = ctypes.c_float(1), ctypes.c_float(0)

blas = ctypes.CDLL(f"{sys.prefix}/lib/libopenblas.so")
blas.openblas_set_num_threads(THREADS)


def at(array: Array) -> ctypes.c_void_p:
    return ctypes.c_void_p(array.ctypes.data)


def gemm(a: Array, b: Array, c: Array, order: int = AS_IS) -> Call:
    (k, n), m = b.shape, len(c)
    operands = (at(a), a.shape[1], at(b), n, ZERO, at(c), n)
    return partial(blas.cblas_sgemm, ROW_MAJOR, order, AS_IS, m, n, k, ONE, *operands)


def gemv(order: int, w: Array, x: Array, y: Array) -> Call:
    operands = (at(w), w.shape[1], at(x), 1, ZERO, at(y), 1)
    return partial(blas.cblas_sgemv, ROW_MAJOR, order, *w.shape, ONE, *operands)


def prepare(case: Case, arguments: list[Array]) -> Call | None:
    match case.kernel:
        case "matmul" | "matmul_dynamic":
            return gemm(*arguments)
        case "gemv":
            return gemv(AS_IS, *arguments)
        case "vector_matrix":
            x, w, y = arguments
            return gemv(TRANSPOSED, w, x, y)
        case "gram":
            a, b, c = arguments
            return gemm(a, b, c, TRANSPOSED)
        case "transpose":
            x, y = arguments
            operands = (at(x), x.shape[1], at(y), y.shape[1])
            return partial(blas.cblas_somatcopy, ROW_MAJOR, TRANSPOSED, *x.shape, ONE, *operands)
    return None
