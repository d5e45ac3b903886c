"""Each kernel as an ONNX graph."""

import importlib
from typing import Any

import numpy as np
from cases import Array, Case

onnx = importlib.import_module("onnx")

# The inputs are a, b and c, and the output is y.
GRAPHS = {
    "matmul": "y = MatMul(a, b)",
    "matmul_dynamic": "y = MatMul(a, b)",
    "matmul_f16": "p = Cast<to=1>(a) q = Cast<to=1>(b) y = MatMul(p, q)",
    "matmul_i8": "y = MatMulInteger(a, b)",
    "dense_gelu": "h = Gemm<transB=1>(a, b, c) y = Gelu(h)",
    "attention": """s = com.microsoft.FusedMatMul<alpha=0.125, transB=1>(a, b)
        p = Softmax(s) y = MatMul(p, c)""",
    "conv2d": "y = Conv<pads=[1, 1, 1, 1]>(a, b)",
    "depthwise": "y = Conv<pads=[1, 1, 1, 1], group=96>(a, b)",
    "gemv": "y = Gemm<transB=1>(b, a)",
    "softmax": "y = Softmax(a)",
    "layer_norm": "y = LayerNormalization(a, b, c)",
    "transpose": "y = Transpose(a)",
    "rms_norm": "y = RMSNormalization(a, b)",
    "conv2d_nhwc": """p = Transpose<perm=[0, 3, 1, 2]>(a)
        q = Conv<pads=[1, 1, 1, 1], strides=[2, 2]>(p, b) y = Transpose<perm=[0, 2, 3, 1]>(q)""",
    "distances": 'y = com.microsoft.CDist<metric="sqeuclidean">(a, b)',
    "max_pool": "y = MaxPool<kernel_shape=[3, 3], strides=[2, 2]>(a)",
    "batch_matmul": "y = MatMul(a, b)",
    "vector_matrix": "y = MatMul(a, b)",
    "column_variance": """down = Constant<value_ints=[0]>() m = ReduceMean(a, down)
        d = Sub(a, m) s = Mul(d, d) y = ReduceMean<keepdims=0>(s, down)""",
    "gram": "y = Gemm<transA=1>(a, b)",
    "swiglu": "s = Sigmoid(a) p = Mul(a, s) y = Mul(p, b)",
}


def as_onnx_wants(case: Case, arguments: list[Array]) -> list[Array]:
    first, *middle, output = arguments
    match case.kernel:
        case "conv2d" | "max_pool":
            return [first[None], *middle, output[None]]
        case "conv2d_nhwc":
            return [first[None], middle[0].transpose(3, 2, 0, 1), output[None]]
        case "depthwise":
            return [first[None], middle[0][:, None], output[None]]
        case "gemv":
            return [first, middle[0][None], output[None]]
    return arguments


def declare(name: str, array: Array) -> str:
    kind = "float" if array.dtype == np.float32 else array.dtype
    return f"{kind}{list(array.shape)} {name}"


def model_of(graph: str, inputs: dict[str, Array], output: Array) -> Any:
    """A convolution's weights are fixed, and leave `inputs`."""
    weights = [onnx.numpy_helper.from_array(inputs.pop("b"), "b")] if "Conv" in graph else []
    model = onnx.parser.parse_model(
        '<ir_version: 10, opset_import: ["": 23, "com.microsoft": 1]> kernel ('
        + ", ".join(declare(name, array) for name, array in inputs.items())
        + f") => ({declare('y', output)}) {{ {graph} }}"
    )
    model.graph.initializer.extend(weights)
    return model
