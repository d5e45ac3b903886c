"""tenon.compile of a model."""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
import pytest
import tenon

from support import model_of, random, run_program

W = random(48, 40)


def layer() -> Any:
    model = model_of("""
        layer (float[batch, 48] x, float[40] bias) => (float[batch, 40] y, float[batch, 1] peak) {
            product = MatMul(x, w)
            y = Add(product, bias)
            axes = Constant <value_ints = [1]> ()
            peak = ReduceMax(y, axes)
        }""")
    model.graph.initializer.append(onnx.numpy_helper.from_array(W, "w"))
    return model


def check(outputs: Any, x: Any, bias: Any) -> None:
    y, peak = outputs
    np.testing.assert_allclose(y, x @ W + bias, rtol=1e-5)
    np.testing.assert_array_equal(peak, y.max(1, keepdims=True))


def test_a_model_allocates_its_outputs_for_any_batch() -> None:
    model, bias = tenon.compile(layer()), random(40)
    assert (model.inputs, model.outputs) == (["x", "bias"], ["y", "peak"])
    batches = [random(3, 48), random(48, 70).T, random(0, 48), random(3, 48) + 1]
    results = [model(x, bias=bias) for x in batches]
    del model
    for x, outputs in zip(batches, results, strict=True):
        check(outputs, x, bias)
        assert type(outputs[0]) is np.ndarray and outputs[0].flags.writeable


def test_dimensions_and_inputs_can_be_fixed() -> None:
    bias = random(40)
    model = tenon.compile(layer(), defines={"batch": 2}, constants={"bias": bias})
    check(model(random(2, 48)), random(2, 48), bias)
    with pytest.raises(tenon.Error, match=r"'x' must have shape \(2, 48\), but has shape \(3, 48"):
        model(random(3, 48))
    with pytest.raises(tenon.Error, match="'image' is not among the arguments: x"):
        model(image=random(2, 48))
    assert "ms" in model.profile(random(2, 48))
    check(model.with_schedule(model.schedule())(random(2, 48)), random(2, 48), bias)


def test_a_model_outlives_its_files(tmp_path: Path) -> None:
    model = model_of("add (float[2000] x) => (float[2000] y) { y = Add(x, w) }")
    model.graph.initializer.append(onnx.numpy_helper.from_array(random(2000), "w"))
    onnx.save(model, tmp_path / "m.onnx", save_as_external_data=True, location="weights")
    compiled = tenon.compile(tmp_path / "m.onnx")
    (tmp_path / "weights").write_bytes(b"")
    np.testing.assert_array_equal(compiled(random(2000))[0], random(2000) * 2)
    onnx.save(layer(), tmp_path / "m.onnx")
    with pytest.raises(tenon.Error, match="has changed since it was compiled"):
        compiled.with_schedule("none")


def test_weights_are_held_once(tmp_path: Path) -> None:
    model = model_of("add (float[16000000] x) => (float[16000000] y) { y = Add(x, w) }")
    model.graph.initializer.append(onnx.numpy_helper.from_array(random(16_000_000), "w"))
    onnx.save(model, tmp_path / "m.onnx")
    program = f"""
        def resident():
            return int(open("/proc/self/statm").read().split()[1]) * os.sysconf("SC_PAGESIZE")

        result_of(add_one, random(1))
        before = resident()
        model = tenon.compile("{tmp_path}/m.onnx")
        time.sleep(0.1)
        print(resident() - before)
    """
    assert 64e6 * 0.9 < int(run_program(tmp_path, program)) < 64e6 * 1.5


class Wrapped:
    """An array of another library, which is this module."""

    def __init__(self, array: Any) -> None:
        self.array = array

    def __dlpack__(self, **options: Any) -> Any:
        return self.array.__dlpack__(**options)


def from_dlpack(array: Any) -> Wrapped:
    return Wrapped(np.from_dlpack(array))


def test_outputs_are_of_the_kind_that_was_given() -> None:
    outputs = tenon.compile(layer())(Wrapped(random(2, 48)), random(40))
    check([each.array for each in outputs], random(2, 48), random(40))


def test_an_input_that_decides_a_shape_is_compiled_for(tmp_path: Path) -> None:
    model = tenon.compile(
        model_of("reshape (float[n] x, int64[2] to) => (float[?, ?] y) { y = Reshape(x, to) }")
    )
    for size, shape in [(6, (2, 3)), (6, (3, 2)), (8, (-1, 2)), (6, (2, 3))]:
        (y,) = model(random(size), np.array(shape))
        np.testing.assert_array_equal(y, random(size).reshape(shape))
    with pytest.raises(tenon.Error, match="give to in `constants`"):
        model.save(tmp_path / "model")


def test_a_numpy_scalar_is_an_input() -> None:
    model = tenon.compile(model_of("negate (float x) => (float y) { y = Neg(x) }"))
    assert model(np.float32(2)) == [-2]


def test_a_bad_model_is_refused_at_once() -> None:
    with pytest.raises(tenon.Error, match="Frobnicate"):
        tenon.compile(model_of("odd (float[n] x) => (float[n] y) { y = Frobnicate(x) }"))
    with pytest.raises(tenon.Error):
        tenon.compile(layer().SerializeToString()[:-100])
    with pytest.raises(tenon.Error, match="cannot compile a list"):
        tenon.compile([])
