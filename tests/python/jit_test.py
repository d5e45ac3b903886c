"""What @tenon.jit reads of a function and its surroundings."""

import dataclasses
import enum
import inspect
import linecache
import math
import pickle
import runpy
import types
from pathlib import Path
from typing import Any

import numpy as np
import pytest
import tenon
from tenon import T

from support import add_one, random, result_of

Vector = T.Buffer(("n",))
factor = 2.5
x = random(37)


@tenon.jit
def scale(X: T.Buffer(("n",)), Y: T.Buffer(("n",))) -> None:
    for i in range(X.shape[0]):
        Y[i] = X[i] * factor


def here() -> int:
    return inspect.stack()[1].lineno


def test_a_changed_global_is_followed(monkeypatch: pytest.MonkeyPatch) -> None:
    np.testing.assert_array_equal(result_of(scale, x), x * 2.5)
    monkeypatch.setitem(globals(), "factor", np.float32(0.1))
    np.testing.assert_array_equal(result_of(scale, x), x * np.float32(0.1))


def test_each_closure_has_its_own_constants() -> None:
    def make(size: int, dtype: Any, op: Any) -> tenon.Kernel:
        @tenon.jit
        def apply(X: T.Buffer((size,), dtype), Y: T.Buffer((size,), dtype)) -> None:
            for i in range(X.shape[0]):
                Y[i] = op(X[i])

        return apply

    step = 3
    first, second = make(4, np.int64, lambda v: v + step), make(2, "float64", lambda v: v * 0.1)
    assert result_of(first, np.arange(4)).tolist() == [3, 4, 5, 6]
    assert result_of(second, np.ones(2)).tolist() == [0.1, 0.1]
    step = 10
    assert result_of(first, np.arange(4)).tolist() == [10, 11, 12, 13]


def test_attributes_modules_lists_and_tables_are_constants() -> None:
    @dataclasses.dataclass
    class Settings:
        offset: float
        taps: list[float]

    settings = Settings(1.0, [2.0, 3.0])
    table = np.array([[0, 10], [20, np.inf]], np.float32)

    @tenon.jit
    def mix(X: Vector, Y: Vector) -> None:
        for i in range(X.shape[0]):
            Y[i] = np.sqrt(X[i]) * settings.taps[1] + settings.offset + table[0, i % 2] + math.pi

    def expected() -> Any:
        return np.sqrt(x) * settings.taps[1] + settings.offset + table[0, np.arange(37) % 2] + np.pi

    np.testing.assert_array_equal(result_of(mix, x), expected())
    settings.offset = -4.0
    np.testing.assert_array_equal(result_of(mix, x), expected())
    settings.taps[1] = 7.0
    np.testing.assert_array_equal(result_of(mix, x), expected())
    table[0, 1] = 50
    np.testing.assert_array_equal(result_of(mix, x), expected())


def test_defaults_and_annotations_keep_what_python_evaluated() -> None:
    def make(size: int) -> Any:
        def apply(
            X: T.Buffer((size,)), Y: T.Buffer(like.shape, like.dtype), by: float = 0.1
        ) -> None:
            for i in range(len(X)):
                Y[i] = times(X[i]) + plus(by) * settings.weight

        return apply

    def times(v: float, k: float = 1 + factor) -> float:
        return v * k

    like, settings, step = np.zeros(3), types.SimpleNamespace(weight=1), 7
    plus = lambda v, step=step: v + step
    kernel = tenon.jit(make(3))
    like, settings, step = None, types.SimpleNamespace(weight=2), 100
    y = np.zeros(3)
    kernel(np.ones(3, np.float32), y)
    assert y.tolist() == [3.5 + 7.1 * 2] * 3


def test_kernels_that_are_defined_in_a_loop_keep_their_sizes() -> None:
    kernels = []
    for size in (4, 2):

        @tenon.jit
        def count(X: T.Buffer((size,), "int32")) -> int:
            return X[0] * np.int64(1 << 40) + size  # noqa: B023

        kernels.append(count)
    assert [kernels[0](np.ones(4, "i")), kernels[1](np.ones(2, "i"))] == [2**40 + 4, 2**40 + 2]


def test_a_numpy_integer_keeps_its_type() -> None:
    wide = np.int64(1 << 20)

    @tenon.jit
    def widen(a: T.int32) -> int:
        return a * wide

    assert widen(1 << 20) == 1 << 40


def test_pythons_own_words_work_on_values() -> None:
    mode, bias = enum.Enum("Mode", "CLAMP WRAP"), None
    chosen = mode.CLAMP

    @tenon.jit
    def shift(X: Vector, Y: Vector) -> None:
        for i in range(len(X)):
            if chosen == mode.CLAMP:
                Y[i] = (
                    max(X[min(i + 1, X.size - X.ndim)], 0.5) + math.floor(X[i] * 3) + int(X[i] * 2)
                )
            if bias is not None:
                Y[i] += bias.shape[0]

    expected = np.maximum(np.append(x[1:], x[-1]), 0.5) + np.floor(x * 3) + np.trunc(x * 2)
    np.testing.assert_array_equal(result_of(shift, x), expected)


def test_a_helper_is_as_python_has_it(tmp_path: Path) -> None:
    def load(amount: int) -> Any:
        (tmp_path / "helper.py").write_text(f"def helper(v):\n    return v + {amount}\n")
        return runpy.run_path(str(tmp_path / "helper.py"))["helper"]

    helper = load(1)

    @tenon.jit
    def call(a: int) -> int:
        return helper(a)

    edited = load(20)
    assert call(0) == 1
    helper.__code__ = edited.__code__
    assert call(0) == 20


def test_a_strict_kernel_stays_strict() -> None:
    strict = tenon.jit(add_one, strict_fp=True)

    @tenon.jit
    def caller(X: Vector, Y: Vector) -> None:
        strict(X, Y)

    with pytest.raises(tenon.Error, match="its caller must have it too"):
        result_of(caller, x)
    np.testing.assert_array_equal(result_of(tenon.jit(caller, strict_fp=True), x), x + 1)


def test_a_kernel_calls_kernels_and_macros_and_sees_them_redefined() -> None:
    @T.macro
    def double(A: Any) -> None:
        for i in range(A.shape[0]):
            A[i] *= 2

    first = scale

    @tenon.jit
    def both(X: T.Buffer(("n",)), Y: T.Buffer(("n",))) -> None:
        first(X, Y)
        double(Y)

    np.testing.assert_array_equal(result_of(both, x), x * 2.5 * 2)
    first = add_one
    np.testing.assert_array_equal(result_of(both, x), (x + 1) * 2)


def test_a_variable_holds_all_that_it_is_given() -> None:
    @tenon.jit
    def mean(X: T.Buffer(("n",), "float64")) -> T.float64:
        total = 0
        last = 0
        for i in range(X.shape[0]):
            last = total
            total += X[i]
        return (total + last) / 2

    assert mean(np.array([0.25, 1e-12])) == (0.25 + 1e-12 + 0.25) / 2


def test_a_variable_outlives_the_branches_that_all_assign_it() -> None:
    @tenon.jit
    def bend[n](X: T.Buffer((n,)), y: T.handle) -> None:
        Y = T.match_buffer(y, (n,))
        for i in range(n):
            if X[i] > 0.6:
                value, at = 1, i
            elif X[i] > 0.3:
                value, at = X[i] * 2, i
            else:
                value = -X[i]
                at = i
            Y[at] = value

    y = np.zeros_like(x)
    bend(x, y=y)
    np.testing.assert_array_equal(y, np.where(x > 0.6, 1, np.where(x > 0.3, x * 2, -x)))


def test_scalars_are_checked() -> None:
    @tenon.jit
    def combine(a: T.uint8, b: T.float32, on: T.bool) -> T.float32:
        return a * b if on else 0.0

    assert combine(np.int16(200), 0.5, np.True_) == 100
    assert combine(1, on=False, b=1) == 0
    for wrong in [(256, 1, True), (-1, 1, True), (1.5, 1, True), (1, "1", True), (1, 1, 2), (1,)]:
        with pytest.raises(tenon.Error, match="argument"):
            combine(*wrong)
    with pytest.raises(tenon.Error, match="'a' is given twice"):
        combine(1, a=1)


def test_errors_point_at_the_users_line() -> None:
    line = here()

    @tenon.jit
    def misspelled(X: Vector) -> None:
        X[0] = T.exq(X[1])

    @tenon.jit
    def caller(X: Vector) -> None:
        misspelled(X)

    @tenon.jit
    def unusable(X: Vector) -> None:
        X[0] = inspect

    @tenon.jit
    def writes_a_constant(X: Vector) -> None:
        x[0] = X[0]

    for kernel, below, column in [(caller, 4, 16), (unusable, 12, 16), (writes_a_constant, 16, 9)]:
        with pytest.raises(tenon.Error) as caught:
            kernel(x.copy())
        assert (caught.value.file, caught.value.line) == (__file__, line + below)
        where, quoted, caret = str(caught.value).splitlines()[:3]
        assert where.startswith(f"{__file__}:{line + below}:{column}: error: ")
        assert quoted == linecache.getline(__file__, line + below).rstrip()
        assert caret.index("^") == column - 1


def test_a_failed_check_points_there_too() -> None:
    @tenon.jit
    def pick(X: Vector, at: T.int32) -> T.float32:
        return X[at]

    with pytest.raises(tenon.Error) as caught:
        pick(x, 37)
    assert (caught.value.file, caught.value.line) == (__file__, here() - 4)


KERNEL = """\
import tenon
@tenon.jit  # Ünïcode.
def add(X: tenon.T.Buffer(("n",)),
  Y: tenon.T.Buffer(("n",))):
\t'''A docstring
at the margin.'''
# And a comment.
\tfor i in range(X.shape[0]): Y[i] = X[i] + {}
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_an_edited_file_runs_the_new_code(tmp_path: Path, encoding: str) -> None:
    path = tmp_path / "my kernel.py"
    for amount in range(3):
        path.write_text(KERNEL.format(amount), encoding, newline="\r\n")
        names: dict[str, Any] = {}
        exec(compile(path.read_bytes(), str(path), "exec"), names)
        path.write_text("It is edited again before the first call.")
        np.testing.assert_array_equal(result_of(names["add"], x), x + amount)


def test_a_notebooks_cell_is_read_and_bare_text_is_not() -> None:
    cell, names = KERNEL.format(5), {}
    with pytest.raises(tenon.Error, match="cannot read the source of 'add'"):
        exec(cell, names)
    # This is how IPython keeps a cell.
    linecache.cache["<cell 1>"] = (len(cell), None, cell.splitlines(True), "<cell 1>")
    exec(compile(cell, "<cell 1>", "exec"), names)
    np.testing.assert_array_equal(result_of(names["add"], x), x + 5)


def test_anything_with_a_script_is_taken_by_it() -> None:
    class PrimFunc:
        def script(self) -> str:
            return (
                "# from tvm.script import tir as T\n\n@T.prim_func\n"
                "def main(A: T.Buffer((37,)), B: T.Buffer((37,))):\n"
                "    for i in range(37):\n        B[i] = -A[i]"
            )

    negate = tenon.jit(PrimFunc())

    @tenon.jit
    def caller(X: T.Buffer((37,)), Y: T.Buffer((37,))) -> None:
        negate(X, Y)

    for kernel in [negate, caller, tenon.compile(caller.script(), function="caller")]:
        np.testing.assert_array_equal(result_of(kernel, x), -x)


def test_a_kernel_shows_how_it_is_made_and_takes_a_schedule(tmp_path: Path) -> None:
    assert "vectorize" in scale.schedule()
    assert "mulps" in scale.assembly()
    assert f"{__file__}:" in scale.explain()
    assert "ms" in scale.profile(x, np.empty_like(x))
    (tmp_path / "steps").write_text(scale.schedule())
    for schedule in [scale.schedule(), tmp_path / "steps"]:
        scheduled = scale.with_schedule(schedule)
        assert scheduled.assembly() == scale.assembly()
        np.testing.assert_array_equal(result_of(scheduled, x[::-2]), x[::-2] * 2.5)
    assert "vectorize" not in scale.with_schedule("none").schedule()
    with pytest.raises(tenon.Error, match="<schedule>:2"):
        scale.with_schedule(scale.schedule().splitlines()[0] + "\nnonsense()\n")(x, x.copy())


@pytest.mark.parametrize(
    "options", [{"target": "cuda"}, {"speed": 9}, {"typical": {"m": 1}}, {"cpu": "aarch64"}]
)
def test_wrong_options_are_refused(options: Any) -> None:
    with pytest.raises(tenon.Error):
        tenon.jit(add_one, **options)(x, x.copy())


def test_a_kernel_is_pickled_by_name() -> None:
    assert pickle.loads(pickle.dumps(scale)) is scale


def test_a_script_takes_definitions_and_constants(tmp_path: Path) -> None:
    (tmp_path / "dot.tir").write_text("""
N = 1
@T.prim_func
def dot(A: T.Buffer((N,)), W: T.Buffer((N,)), S: T.Buffer(())):
    for i in range(N):
        S[()] += A[i] * W[i]
""")
    weights = x[::-1].copy()
    dot = tenon.compile(tmp_path / "dot.tir", defines={"N": 37}, constants={"W": weights[::-1]})
    weights[:] = 0
    total = np.zeros((), np.float32)
    dot(x, total)
    assert total == pytest.approx(x @ x)
    with pytest.raises(tenon.Error, match="missing.tir"):
        tenon.compile(tmp_path / "missing.tir")
