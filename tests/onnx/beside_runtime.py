"""Compares the operators of language models with ONNX Runtime's, in many of their forms.

    python tests/onnx/beside_runtime.py [cpu | vulkan]

It needs `onnx`, `onnxruntime` and Tenon's wheel.
"""

import itertools
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import ml_dtypes
import numpy as np
import onnx
import onnxruntime
import tenon

RNG = np.random.default_rng(0)


@dataclass
class Case:
    """The outputs are the last node's. An input's first dimensions are symbolic, as in `named`."""

    nodes: list[Any]
    inputs: dict[str, Any]
    weights: dict[str, Any]
    tolerance: float = 1e-4
    named: dict[str, list[str]] = field(default_factory=dict)
    state: dict[str, str] = field(default_factory=dict)

    def model(self) -> bytes:
        inputs = [
            onnx.helper.make_tensor_value_info(
                name,
                onnx.helper.np_dtype_to_tensor_dtype(x.dtype),
                [a or b for a, b in itertools.zip_longest(self.named.get(name, []), x.shape)],
            )
            for name, x in self.inputs.items()
        ]
        outputs = [onnx.ValueInfoProto(name=name) for name in self.nodes[-1].output if name]
        weights = [onnx.numpy_helper.from_array(x, name) for name, x in self.weights.items()]
        graph = onnx.helper.make_graph(self.nodes, "g", inputs, outputs, weights)
        opsets = [onnx.helper.make_opsetid(*each) for each in [("", 21), ("com.microsoft", 1)]]
        return onnx.helper.make_model(
            graph, opset_imports=opsets, ir_version=10
        ).SerializeToString()


def node(
    op: str, inputs: str, outputs: str = "y", domain: str = "com.microsoft", **attributes: float
) -> onnx.NodeProto:
    names = [name.strip("-") for name in inputs.split()]
    return onnx.helper.make_node(op, names, outputs.split(), domain=domain, **attributes)


def floats(*shape: int, dtype: type = np.float32) -> np.ndarray:
    return RNG.uniform(-1, 1, shape).astype(dtype)


def octets(*shape: int) -> np.ndarray:
    return RNG.integers(0, 256, shape, np.uint8)


def products() -> Iterator[Case]:
    forms = itertools.product([2, 4, 8], [16, 32, 128], [None, np.uint8], [0, 4])
    sizes = itertools.cycle([(1, 256, 64), (7, 200, 37), (1, 75, 3), (150, 384, 130), (1, 96, 50)])
    for (bits, size, zeros, level), (m, k, n) in zip(forms, sizes, strict=False):
        dtype = np.float16 if (bits, size) == (4, 128) else np.float32
        blocks = -(-k // size)
        weights = {
            "b": octets(n, blocks, size * bits // 8),
            "s": floats(n, blocks, dtype=dtype) / 16,
            "c": floats(n, dtype=dtype),
        }
        if zeros:
            weights["z"] = octets(n, -(-blocks * bits // 8))
        options = {"K": k, "N": n, "bits": bits, "block_size": size, "accuracy_level": level}
        op = node("MatMulNBits", f"a b s {'z' if zeros else '-'} - c", **options)
        tolerance = 2e-2 if level else 3e-3 if dtype == np.float16 else 1e-4
        yield Case([op], {"a": floats(1, m, k, dtype=dtype)}, weights, tolerance, {"a": ["", "m"]})
    weights = {"b": octets(40, 3, 16), "s": floats(40, 3), "z": 8 + floats(40, 3)}
    op = node("MatMulNBits", "a b s z", K=96, N=40, block_size=32)
    yield Case([op], {"a": floats(5, 96)}, weights)


def standard_blocks() -> Iterator[Case]:
    types = [ml_dtypes.int4, ml_dtypes.uint4, np.int8, np.uint8]
    for dtype, axis, has_zeros in itertools.product(types, [0, 1], [False, True]):
        info = ml_dtypes.iinfo(dtype)
        blocks = (3, 45) if axis == 0 else (45, 3)
        shape = (80, 45) if axis == 0 else (45, 80)
        weights = {
            "q": RNG.integers(info.min, info.max + 1, shape).astype(dtype),
            "s": floats(*blocks),
        }
        if has_zeros:
            weights["z"] = RNG.integers(info.min, info.max + 1, blocks).astype(dtype)
        first = node("DequantizeLinear", " ".join(weights), "w", "", axis=axis, block_size=32)
        product = node("Gemm", "a w", "y", "", transB=axis)
        yield Case([first, product], {"a": floats(3, 80)}, weights, named={"a": ["m"]})
        yield Case([first, node("Gather", "w i", "y", "")], {"i": np.array([[3, -1, 44]])}, weights)


def embeddings() -> Iterator[Case]:
    for bits, has_zeros in itertools.product([4, 8], [False, True]):
        weights = {"q": octets(9, 96 * bits // 8), "s": floats(9, 3)}
        if has_zeros:
            weights["z"] = octets(9, -(-3 * bits // 8))
        op = node("GatherBlockQuantized", "q i s" + " z" * has_zeros, bits=bits, block_size=32)
        yield Case([op], {"i": np.array([[0, 8, -2]])}, weights)
    for dtype in [ml_dtypes.int4, ml_dtypes.uint4]:
        weights = {"q": RNG.integers(0, 8, (9, 50)).astype(dtype), "s": floats(9, 4)}
        op = node("GatherBlockQuantized", "q i s", block_size=16)
        yield Case([op], {"i": np.array([4, 1], np.int32)}, weights)


def attention(
    lengths: list[int],
    steps: int,
    capacity: int = 0,
    more: str = "",
    packed: bool = False,
    **options: float,
) -> Case:
    """The lengths include the new steps. With a capacity, the caches are state."""
    batch, longest = len(lengths), max(*lengths, steps)
    rows = capacity or longest - steps
    inputs = {"q": floats(batch, steps, 160 if packed else 96)}
    if not packed:
        inputs |= {"k": floats(batch, steps, 32), "v": floats(batch, steps, 32)}
    is_held = np.arange(rows) < np.array(lengths)[:, None] - steps
    inputs |= {
        name: floats(batch, 2, rows, 16) * is_held[:, None, :, None] for name in ["pk", "pv"]
    }
    inputs |= {"last": np.array(lengths, np.int32) - 1, "total": np.array(longest, np.int32)}
    weights = {"cos": floats(300, 8), "sin": floats(300, 8)} if options.get("do_rotary") else {}
    extras = {
        "positions": RNG.integers(0, 50, (batch, steps)),
        "bias": floats(batch, 6, steps, longest),
        "sinks": floats(6),
    }
    inputs |= {name: extras[name] for name in more.split() if name != "-"}
    names = f"q {'- -' if packed else 'k v'} pk pv last total {' '.join(weights) or '- -'} {more}"
    op = node("GroupQueryAttention", names, "y nk nv", num_heads=6, kv_num_heads=2, **options)
    return Case([op], inputs, weights, state={"n*": "p*"} if capacity else {})


def attentions() -> Iterator[Case]:
    for lengths, steps in [([5], 5), ([9], 1), ([200], 150), ([7, 3], 1), ([4, 4], 4)]:
        for capacity in [0, 256]:
            yield attention(lengths, steps, capacity)
            yield attention(lengths, steps, capacity, packed=True, do_rotary=1, local_window_size=3)
            yield attention(lengths, steps, capacity, "- bias sinks", softcap=0.5)
            yield attention(
                lengths, steps, capacity, "positions", do_rotary=1, rotary_interleaved=1
            )
        yield attention(lengths, steps, 256, local_window_size=4, sliding_window_cache=1)
        yield attention(lengths, steps, softcap=0.5, scale=0.7, smooth_softmax=1)
    hidden = attention([5], 5, more="- bias")
    hidden.inputs["bias"][:, :, 2] = -np.inf
    yield hidden


def small_operators() -> Iterator[Case]:
    tables = {"cos": floats(20, 4), "sin": floats(20, 4)}
    for interleaved, shape in itertools.product([0, 1], [(2, 5, 24), (2, 3, 5, 8)]):
        for positions in [RNG.integers(0, 20, (2, 5)), np.array([3])]:
            op = node("RotaryEmbedding", "x p cos sin", interleaved=interleaved)
            yield Case([op], {"x": floats(*shape), "p": positions}, tables)
    op = node("RotaryEmbedding", "x p cos sin", num_heads=2, rotary_embedding_dim=8)
    yield Case([op], {"x": floats(1, 5, 24), "p": np.arange(5)[None]}, tables)
    rows = {"x": floats(2, 3, 40), "skip": floats(2, 3, 40)}
    weights = {name: floats(40) for name in "gbc"}
    yield Case([node("SimplifiedLayerNormalization", "x g", "y", "", epsilon=0.1)], rows, weights)
    yield Case([node("SkipSimplifiedLayerNormalization", "x skip g c")], rows, weights)
    yield Case([node("SkipLayerNormalization", "x skip g b c")], rows, weights)
    for op in [node("FastGelu", "x b"), node("Gelu", "x"), node("QuickGelu", "x", alpha=1.5)]:
        yield Case([op], rows, weights)


def fault_in(case: Case, target: str) -> str:
    options = onnxruntime.SessionOptions()
    # Its rewrites would round the activations of a standard product to bytes.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.log_severity_level = 3
    expected = onnxruntime.InferenceSession(case.model(), options).run(None, case.inputs)
    try:
        actual = tenon.compile(case.model(), state=case.state, target=target)(**case.inputs)
    except tenon.Error as error:
        return str(error)
    if case.state:
        actual += [case.inputs[name] for name in ["pk", "pv"]]
        # ONNX Runtime may leave the rows past a sequence's end unwritten.
        for cache, (sequence, last) in itertools.product(
            expected[1:], enumerate(case.inputs["last"])
        ):
            cache[sequence, :, last + 1 :] = 0
    for n, (own, peers) in enumerate(zip(actual, expected, strict=True)):
        if own.shape != peers.shape:
            return f"output {n} has shape {own.shape}, not {peers.shape}"
        if not (error := abs(own - peers).max() / abs(peers).max()) <= case.tolerance:
            return f"output {n} is off by {error:.2g} of its largest value"
    return ""


def main(target: str = "cpu") -> int:
    families = [products, standard_blocks, embeddings, attentions, small_operators]
    cases = [case for family in families for case in family()]
    wrong = 0
    for case in cases:
        if fault := fault_in(case, target):
            wrong += 1
            shapes = {name: x.shape for name, x in case.inputs.items()}
            print(*map(onnx.printer.to_text, case.nodes), shapes, fault, sep="\n  ", flush=True)
    print(f"{len(cases) - wrong} of {len(cases)} agree")
    return wrong != 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
