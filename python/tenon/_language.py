"""`T`, the namespace of the language.

Tenon reads a kernel's source, so Python never runs its body. It does evaluate the annotations, and
any `T.int32()` outside a function. Each such value just remembers how it was written.
"""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from types import FunctionType
from typing import Any

from tenon._source import source_of


class Term:
    """Text of the language, as a format with a field for each of `parts`."""

    def __init__(self, form: str, *parts: Any) -> None:
        self._form = form
        self._parts = parts

    def __getattr__(self, name: str) -> "Term":
        if name.startswith("_"):
            raise AttributeError(name)
        return Term("{}." + name, self)

    def __call__(self, *args: Any, **kwargs: Any) -> "Term":
        fields = ["{}"] * len(args) + [name + "={}" for name in kwargs]
        return Term("{}(" + ", ".join(fields) + ")", self, *args, *kwargs.values())

    def __getitem__(self, key: Any) -> "Term":
        return Term("{}[{}]", self, key)

    # Without this, Python would iterate for ever through __getitem__.
    __iter__ = None


def _add_operator(name: str, symbol: str) -> None:
    form = "({} " + symbol + " {})"
    setattr(Term, f"__{name}__", lambda self, other: Term(form, self, other))
    setattr(Term, f"__r{name}__", lambda self, other: Term(form, other, self))


for _operator in {"add": "+", "sub": "-", "mul": "*", "floordiv": "//", "mod": "%"}.items():
    _add_operator(*_operator)


@dataclass(frozen=True)
class Macro:
    """A function under `@T.macro`, which is expanded in the kernels that call it."""

    function: FunctionType
    hygienic: bool


class _Language(Term):
    def macro(self, function: Any = None, *, hygienic: bool = True) -> Any:
        if function is None:
            return functools.partial(self.macro, hygienic=hygienic)
        source_of(function)  # Its file may change before a kernel uses it.
        return Macro(function, hygienic)

    inline = macro

    def prim_func(self, function: Callable[..., Any] | None = None, **ignored: Any) -> Any:
        """The same as `tenon.jit`, for code that was written for TVM."""
        from tenon._jit import jit  # That module imports this one.

        return jit if function is None else jit(function)


# What a generated script calls the namespace, since the user may have another use for `T`.
NAMESPACE = "_T"

T: Any = _Language(NAMESPACE)
