"""target="vulkan", on a real device or else on lavapipe."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import tenon

from support import add_one, model_of, random, result_of, run_program

on_vulkan = tenon.jit(add_one, target="vulkan")


def test_arrays_on_the_cpu_are_copied_there_and_back() -> None:
    table = random(9, 2)
    on_vulkan(table[::-1, 0], table[:, 1])
    np.testing.assert_array_equal(table[:, 1], table[::-1, 0] + 1)
    assert "OpEntryPoint" in on_vulkan.assembly()


def test_arrays_stay_on_the_device() -> None:
    x = random(100)[::2]
    a, b = tenon.to_device(x), tenon.to_device(np.zeros_like(x))
    on_vulkan(a, b)
    on_vulkan(b, a)
    assert (a.device, a.shape, a.dtype) == ("vulkan", (50,), "float32")
    np.testing.assert_array_equal(a.numpy(), x + 1 + 1)
    np.testing.assert_array_equal(np.asarray(b), x + 1)
    with pytest.raises(tenon.Error, match="compiled for the CPU"):
        add_one(a, b)


def test_a_models_outputs_are_where_its_inputs_are(tmp_path: Path) -> None:
    text = (
        "swap (float[n, 2] x) => (float[n, 2] y) <float[2, 2] w = {0, 1, 1, 0}> {y = MatMul(x, w)}"
    )
    tenon.compile(model_of(text), target="vulkan").save(tmp_path / "model")
    model, x = tenon.load(tmp_path / "model"), random(5, 2)
    (once,) = model(tenon.to_device(x))
    assert once.device == "vulkan"
    np.testing.assert_array_equal(model(once)[0].numpy(), x)
    assert type(model(x)[0]) is np.ndarray
    np.testing.assert_array_equal(model(x)[0], x[:, ::-1])


def test_threads_take_turns() -> None:
    inputs = [random(n) for n in range(40)]
    with ThreadPoolExecutor(4) as threads:
        for x, y in zip(inputs, threads.map(result_of, [on_vulkan] * 40, inputs), strict=True):
            np.testing.assert_array_equal(y, x + 1)


def test_a_forked_child_is_refused_and_does_not_hang(tmp_path: Path) -> None:
    program = """
        array = tenon.to_device(random(3))
        if os.fork() == 0:
            try:
                array.numpy()
            except tenon.Error as error:
                del array
                print(error, flush=True)
            os._exit(0)
        os.wait()
    """
    assert "does not survive a fork" in run_program(tmp_path, program)
