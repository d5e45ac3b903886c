"""save and load."""

from pathlib import Path

import numpy as np
import pytest
import tenon

from support import add_one, model_of, random, result_of, run_program

# format_1.tenon is this, saved with cpu="x86-64". It must open in every later release.
MODEL = """
    stack (float[n, 2] x) => (float[?, 2] y) <float[2, 2] w = {1, 2, 3, 4}> {
        product = MatMul(x, w)
        y = Concat <axis = 0> (product, x)
    }"""
EXPECTED = [[4, 6], [1, 1]]


def test_a_later_process_loads_a_model(tmp_path: Path) -> None:
    tenon.compile(model_of(MODEL)).save(tmp_path / "model")
    program = (
        f"print(tenon.load('{tmp_path}/model')(x=np.ones((1, 2), 'f'))[0].astype(int).tolist())"
    )
    assert run_program(tmp_path, program) == f"{EXPECTED}\n"


def test_format_1_opens() -> None:
    model = tenon.load(Path(__file__).with_name("format_1.tenon"))
    assert model(np.ones((1, 2), np.float32))[0].tolist() == EXPECTED


def test_a_loaded_kernel_takes_any_strides_and_outlives_its_file(tmp_path: Path) -> None:
    add_one.save(tmp_path / "kernel")
    loaded = tenon.load(tmp_path / "kernel")
    (tmp_path / "kernel").write_bytes(b"")
    x = random(9)[::-2]
    np.testing.assert_array_equal(result_of(loaded, x), x + 1)
    loaded.save(tmp_path / "again")
    np.testing.assert_array_equal(result_of(tenon.load(tmp_path / "again"), x), x + 1)
    with pytest.raises(tenon.Error, match="holds only code"):
        loaded.schedule()


def test_a_damaged_or_missing_file_is_refused(tmp_path: Path) -> None:
    path = tmp_path / "kernel"
    with pytest.raises(tenon.Error, match="kernel"):
        tenon.load(path)
    with pytest.raises(tenon.Error, match="kernel"):
        add_one.save(path / "in_no_folder")
    add_one.save(path)
    path.write_bytes(path.read_bytes()[:-1])
    with pytest.raises(tenon.Error, match="damaged"):
        tenon.load(path)
