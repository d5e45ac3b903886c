"""Language models, with the operators that onnxruntime-genai's builder writes."""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
import pytest
import tenon

WORDS, WIDTH, HEADS, GROUPS, DEPTH, LAYERS = 50, 64, 4, 2, 16, 2
STATE = {"present.*": "past.*"}
RNG = np.random.default_rng(0)
ANGLES = np.outer(np.arange(128), 0.6 ** np.arange(DEPTH // 2)).astype(np.float32)
WEIGHTS = {"cos": np.cos(ANGLES), "sin": np.sin(ANGLES), "gain": RNG.random(WIDTH, np.float32)}


def add_matrix(name: str, rows: int) -> Any:
    """Makes up 4-bit weights, and returns the floats that they stand for."""
    codes = RNG.integers(0, 16, (rows, 2, 32), np.uint8)
    WEIGHTS[name] = codes[..., ::2] | codes[..., 1::2] << 4
    scales = WEIGHTS[f"{name}_scales"] = RNG.random((rows, 2), np.float32) / 16
    return ((codes - 8.0) * scales[..., None]).reshape(rows, WIDTH)


TABLE = add_matrix("table", WORDS)
PROJECTIONS = [add_matrix(f"qkv{n}", (HEADS + 2 * GROUPS) * DEPTH) for n in range(LAYERS)]


def decoder(accuracy_level: int = 0) -> Any:
    product = f"MatMulNBits <K = {WIDTH}, block_size = 32, accuracy_level = {accuracy_level}"
    layers = [
        f"""
        qkv_{n} = com.microsoft.{product}, N = 128> (normal{n}, qkv{n}, qkv{n}_scales)
        seen{n}, "present.k{n}", "present.v{n}" = com.microsoft.GroupQueryAttention
            <num_heads = {HEADS}, kv_num_heads = {GROUPS}, do_rotary = 1>
            (qkv_{n}, , , "past.k{n}", "past.v{n}", last, total, cos, sin)
        normal{n + 1}, , , x{n + 1} =
            com.microsoft.SkipSimplifiedLayerNormalization <epsilon = 0.01> (x{n}, seen{n}, gain)"""
        for n in range(LAYERS)
    ]
    caches = [f"{kind}{n}" for n in range(LAYERS) for kind in "kv"]
    model = onnx.parser.parse_model(f"""
        <ir_version: 10, opset_import: ["": 21, "com.microsoft": 1]>
        g (int64[batch, steps] ids, int64[batch, length] mask,
           {", ".join(f'float[batch, {GROUPS}, held, depth] "past.{x}"' for x in caches)})
          => (logits, {", ".join(f'"present.{x}"' for x in caches)})
          <int64[1] ones = {{1}}, int64 one = {{1}}, int64[2] rows = {{{WORDS}, -1}}> {{
          counts = ReduceSum(mask, ones)
          ends = Sub(counts, ones)
          last = Cast <to = 6> (ends)
          shape = Shape(mask)
          longest = Gather(shape, one)
          total = Cast <to = 6> (longest)
          flat = Reshape(table, rows)
          x0 = com.microsoft.GatherBlockQuantized <block_size = 32> (flat, ids, table_scales)
          normal0 = SimplifiedLayerNormalization <epsilon = 0.01> (x0, gain)
          {"".join(layers)}
          logits = com.microsoft.{product}, N = {WORDS}> (normal{LAYERS}, table, table_scales)
        }}""")
    model.graph.initializer.extend(onnx.numpy_helper.from_array(x, n) for n, x in WEIGHTS.items())
    return model


def expected_logits(tokens: Any) -> Any:
    """For a whole sequence at once, with no cache."""

    def normalized(x: Any) -> Any:
        return x / np.sqrt((x * x).mean(-1, keepdims=True) + 0.01) * WEIGHTS["gain"]

    def rotated(x: Any) -> Any:
        pairs = (x[..., :8] + 1j * x[..., 8:]) * np.exp(1j * ANGLES[: len(x), None].astype(float))
        return np.concatenate([pairs.real, pairs.imag], -1)

    x = TABLE[tokens]
    for matrix in PROJECTIONS:
        q, k, v = np.split((normalized(x) @ matrix.T).reshape(len(x), -1, DEPTH), [4, 6], 1)
        scores = np.einsum("ihd,jhd->hij", rotated(q), rotated(k).repeat(2, 1)) / 4
        weights = np.tril(np.exp(scores))
        weights /= weights.sum(-1, keepdims=True)
        x = x + np.einsum("hij,jhd->ihd", weights, v.repeat(2, 1)).reshape(x.shape)
    return normalized(x) @ TABLE.T


def new_caches(capacity: int, batch: int = 1) -> list[Any]:
    return [np.full((batch, GROUPS, capacity, DEPTH), np.nan, np.float32) for _ in range(4)]


def mask(length: int) -> Any:
    return np.ones((1, length), np.int64)


TOKENS = RNG.integers(0, WORDS, 90)
RUNS = [(0, 70), (70, 71), (71, 72), (72, 90)]


@pytest.fixture(scope="module")
def model() -> Any:
    return tenon.compile(decoder(), state=STATE)


@pytest.mark.parametrize("target", ["cpu", "vulkan"])
@pytest.mark.parametrize(("accuracy_level", "tolerance"), [(0, 1e-4), (4, 0.1)])
def test_prompts_and_tokens_extend_the_caches(
    target: str, accuracy_level: int, tolerance: float
) -> None:
    model = tenon.compile(decoder(accuracy_level), state=STATE, target=target)
    assert model.outputs == ["logits"]
    caches = new_caches(100)
    logits = [model(TOKENS[None, a:b], mask(b), *caches)[0][0] for a, b in RUNS]
    np.testing.assert_allclose(np.concatenate(logits), expected_logits(TOKENS), atol=tolerance)
    assert np.isnan(caches[0][:, :, 90:]).all() and not np.isnan(caches[0][:, :, :90]).any()


def test_without_state_the_caches_are_outputs_that_grow() -> None:
    model, caches, logits = tenon.compile(decoder()), new_caches(0), []
    for first, end in RUNS:
        rows, *caches = model(TOKENS[None, first:end], mask(end), *caches)
        assert caches[0].shape == (1, GROUPS, end, DEPTH)
        logits.append(rows[0])
    np.testing.assert_allclose(np.concatenate(logits), expected_logits(TOKENS), atol=1e-4)


def test_each_sequence_of_a_batch_has_its_own_length(model: Any) -> None:
    caches, ids = new_caches(10, batch=2), TOKENS[:12].reshape(2, 6)
    model(ids, (np.arange(6) < [[6], [3]]).astype(np.int64), *caches)
    (logits,) = model(np.array([[7], [9]]), (np.arange(7) < [[7], [4]]).astype(np.int64), *caches)
    for row, tokens in zip(logits, [[*ids[0], 7], [*ids[1, :3], 9]], strict=True):
        np.testing.assert_allclose(row[0], expected_logits(tokens)[-1], atol=1e-4)


def test_a_call_that_does_not_fit_leaves_the_caches_whole(model: Any) -> None:
    caches = new_caches(8)
    model(TOKENS[None, :7], mask(7), *caches)
    before = np.array(caches)
    for count, lengths, problem in [
        (2, mask(9), "a length of 9 is past the cache's capacity of 8"),
        (3, mask(2), "3 new token.s., but a total length of 2"),
        (1, mask(8) * 2, "a length of 16"),
    ]:
        with pytest.raises(tenon.Error, match=problem):
            model(TOKENS[None, :count], lengths, *caches)
        np.testing.assert_array_equal(caches, before)


def small_model(text: str, **weights: Any) -> Any:
    model = onnx.parser.parse_model(
        f'<ir_version: 10, opset_import: ["": 21, "com.microsoft": 1]> g {text}'
    )
    model.graph.initializer.extend(onnx.numpy_helper.from_array(x, n) for n, x in weights.items())
    return model


def test_no_cache_is_written_if_a_later_one_is_too_small() -> None:
    layer = "com.microsoft.GroupQueryAttention <num_heads = 1, kv_num_heads = 1>"
    text = f"""(float[1, steps, 8] x, int32[1] last, int32 total, float[1, 1, m, 8] k0,
               float[1, 1, m, 8] v0, float[1, 1, n, 8] k1, float[1, 1, n, 8] v1)
              => (z, new_k0, new_v0, new_k1, new_v1) {{
        y, new_k0, new_v0 = {layer} (x, x, x, k0, v0, last, total)
        z, new_k1, new_v1 = {layer} (y, y, y, k1, v1, last, total)
    }}"""
    model = tenon.compile(small_model(text), state={"new_*": "*"})
    caches = [np.zeros((1, 1, rows, 8), np.float32) for rows in [8, 8, 4, 4]]
    with pytest.raises(tenon.Error, match="^error: sequence 0 has a length of 6, .* 0 to 4$"):
        model(np.ones((1, 1, 8), np.float32), np.int32([5]), np.int32(6), *caches)
    assert not any(cache.any() for cache in caches)


def test_a_query_whose_bias_hides_every_key_gets_zeros() -> None:
    text = """(float[1, 2, 8] x, float[1, 1, m, 8] k, float[1, 1, m, 8] v, int32[1] last,
               int32 total, float[1, 1, 2, n] bias) => (y, new_k, new_v) {
        y, new_k, new_v = com.microsoft.GroupQueryAttention <num_heads = 1, kv_num_heads = 1>
            (x, x, x, k, v, last, total, , , , bias)
    }"""
    model = tenon.compile(small_model(text), state={"new_*": "*"})
    x, caches = RNG.random((1, 2, 8), np.float32), np.zeros((2, 1, 1, 9, 8), np.float32)
    bias = np.float32([[[[-np.inf, 0], [0, -np.inf]]]])
    (y,) = model(x, *caches, np.int32([1]), np.int32(2), bias)
    np.testing.assert_allclose(y[0], [np.zeros(8), x[0, 0]], rtol=1e-6)


def test_a_scalar_state_must_be_an_array() -> None:
    text = "(int64 a) => (twice, y) { y = Neg(a) twice = Add(a, a) }"
    model, count = tenon.compile(small_model(text), state={"twice": "a"}), np.array(3)
    assert model(count) == [-3] and count == 6
    with pytest.raises(tenon.Error, match="'a' is a state"):
        model(np.int64(3))


def test_half_bytes_are_cast_from_but_not_to() -> None:
    codes = np.array([-8, 7]).astype(onnx.helper.tensor_dtype_to_np_dtype(onnx.TensorProto.INT4))
    text = "(int8[2] x) => (int8[2] y) { y = CastLike(q, x) }"
    assert tenon.compile(small_model(text, q=codes))(np.int8([0, 0]))[0].tolist() == [-8, 7]
    text = "(int8[2] x) => (y) { t = CastLike(x, q) y = CastLike(t, x) }"
    with pytest.raises(tenon.Error, match="makes int4 only by quantizing"):
        tenon.compile(small_model(text, q=codes))


def test_a_saved_model_keeps_its_state(model: Any, tmp_path: Path) -> None:
    model.save(tmp_path / "model")
    loaded, caches = tenon.load(tmp_path / "model"), new_caches(4)
    loaded(TOKENS[None, :3], mask(3), *caches)
    (logits,) = loaded(TOKENS[None, 3:4], mask(4), *caches)
    np.testing.assert_allclose(logits[0, 0], expected_logits(TOKENS[:4])[-1], atol=1e-4)
    caches[0].flags.writeable = False
    with pytest.raises(tenon.Error, match="past.k0"):
        loaded(TOKENS[None, :1], mask(1), *caches)


@pytest.mark.parametrize("kind", ["int4", "uint4"])
def test_the_standards_own_blocks_stay_at_their_size(kind: str, tmp_path: Path) -> None:
    codes = RNG.integers(0, 16, (1024, 1024)) - 8 * (kind == "int4")
    scales = RNG.random((32, 1024), np.float32)
    model = onnx.parser.parse_model("""
        <ir_version: 10, opset_import: ["": 21]>
        g (float[n, 1024] x) => (y) {
            w = DequantizeLinear <axis = 0, block_size = 32> (codes, scales)
            y = MatMul(x, w)
        }""")
    dtype = onnx.helper.tensor_dtype_to_np_dtype(getattr(onnx.TensorProto, kind.upper()))
    for name, array in {"codes": codes.astype(dtype), "scales": scales}.items():
        model.graph.initializer.append(onnx.numpy_helper.from_array(array, name))
    compiled, x = tenon.compile(model), RNG.random((3, 1024), np.float32)
    np.testing.assert_allclose(compiled(x)[0], x @ (codes * scales.repeat(32, 0)), atol=5e-3)
    compiled.save(tmp_path / "model")
    assert (tmp_path / "model").stat().st_size < 0.8 * codes.size
