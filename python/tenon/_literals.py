"""Python's values as text for a script."""

import enum
import math
from typing import Any

from tenon._language import NAMESPACE, Term

# NumPy's functions, in the language.
_SAME_NAME = (
    "ceil copysign cos cosh exp exp2 floor fmod hypot isfinite isinf isnan log log10 log1p log2 "
    "sin sinh sqrt tan tanh trunc"
)
_INVERSES = "cos cosh sin sinh tan tan2 tanh"
_FUNCTIONS = {
    **{name: f"{NAMESPACE}.{name}" for name in _SAME_NAME.split()},
    **{f"arc{name}": f"{NAMESPACE}.a{name}" for name in _INVERSES.split()},
    "absolute": f"{NAMESPACE}.abs",
    "clip": f"lambda x, low, high: {NAMESPACE}.min({NAMESPACE}.max(x, low), high)",
    "maximum": f"{NAMESPACE}.max",
    "minimum": f"{NAMESPACE}.min",
    "power": f"{NAMESPACE}.pow",
    "rint": f"{NAMESPACE}.round",
    "round": f"{NAMESPACE}.round",
    "square": "lambda x: x * x",
    "where": f"{NAMESPACE}.Select",
}


def _library_of(value: Any) -> str:
    kind = value if isinstance(value, type) else type(value)
    return str(kind.__module__).partition(".")[0]


def _float(value: float) -> str:
    return repr(value) if math.isfinite(value) else f'float("{value}")'


def _joined(form: str, values: Any, typed: bool) -> str | None:
    texts = [literal_of(value, typed) for value in values]
    return None if None in texts else form.format(*texts)


def _from_library(value: Any, typed: bool) -> str | None:
    """The types, scalars and functions of NumPy and PyTorch."""
    library = _library_of(value)
    if library not in ("numpy", "torch"):
        return None
    if isinstance(value, type):
        name = value.__name__.rstrip("_")
        return f"{NAMESPACE}.{name}" if typed else repr(name)
    kind = type(value).__name__
    if kind == "dtype" or kind.endswith("DType"):
        return repr(str(value).removeprefix("torch."))
    if callable(value):
        return _FUNCTIONS.get(getattr(value, "__name__", ""))
    if library != "numpy" or getattr(value, "ndim", None) != 0:
        return None
    number = literal_of(value.item(), typed)
    has_type = typed and number is not None and value.dtype.kind in "fiu"
    return f"{NAMESPACE}.{value.dtype.name}({number})" if has_type else number


def literal_of(value: Any, typed: bool = True) -> str | None:
    """None if a script cannot say the value. Without `typed`, NumPy's types leave `T` out."""
    if value is None or isinstance(value, bool | range):
        return repr(value)
    if text := _from_library(value, typed):
        return text
    if isinstance(value, int):
        return repr(int(value))
    if isinstance(value, float):
        return _float(float(value))
    if isinstance(value, str):
        return str.__repr__(value)
    if isinstance(value, enum.Enum):
        # A member can only be compared, so its name will do.
        return repr(str(value))
    if isinstance(value, Term):
        return _joined(value._form, value._parts, typed)
    if isinstance(value, tuple | list):
        return _joined("(" + "{}, " * len(value) + ")", value, typed)
    if isinstance(value, dict):
        items = [part for item in value.items() for part in item]
        return _joined("{{" + "{}: {}, " * len(value) + "}}", items, typed)
    return None
