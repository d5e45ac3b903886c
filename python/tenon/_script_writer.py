"""Writes the script for a Python function, with all that it reads from outside.

Each function gets a class of its own as its scope, in which its free names are bound:

    class _scope_1:
        factor = 2.5
        @_T.prim_func(python=True)
    # tenon-origin: /home/app.py:12:1
        def scale(X: ...):
"""

import ast
import inspect
import math
from types import BuiltinFunctionType, FunctionType, ModuleType
from typing import Any

from tenon import _native
from tenon._kernel import Guard, Kernel, Script
from tenon._language import NAMESPACE, Macro, T, Term
from tenon._literals import literal_of
from tenon._source import FunctionSource, Use

_INDENT = "    "
_KERNEL = f"@{NAMESPACE}.prim_func(python=True)"
# A longer list is more than a script may hold.
_MAX_TABLE = 65_536
_KNOWN_MODULES = ("math", "tenon", "tvm")
_MISSING = object()


class PythonKernel:
    """The origin of a kernel under `@tenon.jit`."""

    def __init__(self, function: FunctionType) -> None:
        self.source = FunctionSource(function, is_kernel=True)

    def script(self) -> tuple[Script, list[Guard]]:
        if not isinstance(self.source.node, ast.FunctionDef):
            raise self.source.error(self.source.node, "a kernel must be a `def`, not a lambda")
        writer = _Writer()
        path = writer.define(self.source, _KERNEL)
        text = "\n".join(writer.lines) + "\n"
        return Script(text.encode(errors="replace"), self.source.file, path), writer.guards


def _indented(lines: list[str]) -> list[str]:
    return [line if line.startswith("# tenon-origin") else _INDENT + line for line in lines]


def _origin(source: FunctionSource, node: ast.expr | ast.stmt) -> str:
    return f"# tenon-origin: {source.file}:{node.lineno}:{source.column_of(node) + 1}"


def _is_only_read(source: FunctionSource, name: str) -> bool:
    """Whether each use of an array is a load from it, or of its shape."""
    for parent in ast.walk(source.node):
        reads = isinstance(parent, ast.Subscript | ast.Attribute) and isinstance(
            parent.ctx, ast.Load
        )
        children = ast.iter_child_nodes(parent)
        if not reads and any(isinstance(each, ast.Name) and each.id == name for each in children):
            return False
    return True


class _Writer:
    def __init__(self) -> None:
        self.lines = [f"from tenon import T, T as {NAMESPACE}"]
        self.guards: list[Guard] = []
        self._paths: dict[FunctionType, str] = {}  # Empty for one that is being written.

    def define(self, source: FunctionSource, decorator: str) -> str:
        """Writes a function after those that it calls. Returns the name that it goes by."""
        if source.function in self._paths:
            if not self._paths[source.function]:
                raise source.error(source.node, "this is called by what it calls, which recurses")
            return self._paths[source.function]
        self._paths[source.function] = ""
        scope = f"_scope_{len(self._paths)}"
        name = getattr(source.node, "name", "_lambda")
        bindings: list[str] = []
        tables: list[str] = []
        for free, use in source.uses.items():
            value = self._look_up(source, free)
            if value is _MISSING or (free == "T" and value is T):
                continue
            if free == name and _callee_of(value) is source.function:
                continue
            is_array = hasattr(type(value), "__dlpack__") and literal_of(value) is None
            if is_array and decorator == _KERNEL:
                tables += self._table(source, free, use, value)
            else:
                bindings += self._bind(source, free, use, value)
        self.lines += ["", f"class {scope}:"]
        self.lines += _indented([*bindings, *_definition(source, decorator, tables)])
        self._paths[source.function] = f"{scope}.{name}"
        return f"{scope}.{name}"

    def _look_up(self, source: FunctionSource, name: str) -> Any:
        if name in source.frozen:
            return source.frozen[name]
        function = source.function
        cells = dict(zip(function.__code__.co_freevars, function.__closure__ or (), strict=True))
        if name not in cells:
            value = function.__globals__.get(name, _MISSING)
            if value is not _MISSING:
                self.guards.append((function.__globals__, name, value))
            return value
        try:
            return self._attribute(cells[name], "cell_contents")
        except ValueError:  # The variable has no value yet.
            return _MISSING

    def _attribute(self, owner: Any, name: str) -> Any:
        value = getattr(owner, name, _MISSING)
        if value is not _MISSING:
            self.guards.append((owner, name, value))
        return value

    def _bind(self, source: FunctionSource, name: str, use: Use, value: Any) -> list[str]:
        """The lines that give `name` that value in a script."""
        if isinstance(value, ModuleType) and value.__name__.partition(".")[0] in _KNOWN_MODULES:
            return [f"import {value.__name__} as {name}"]
        if isinstance(value, BuiltinFunctionType) and value.__module__ in ("math", "builtins"):
            module = "math." if value.__module__ == "math" else ""
            return ["import math"] * bool(module) + [f"{name} = {module}{value.__name__}"]
        text = self._callable(value)
        if text is None and (isinstance(value, Term) or not use.attributes or type(value) is dict):
            text = self._constant(value)
        if text is not None:
            # In quotes, a buffer's type is read where it is used, and its sizes mean something there.
            if name in source.frozen and text.startswith(f"{NAMESPACE}.Buffer("):
                text = repr(text)
            return [_origin(source, use.node), f"{name} = {text}"]
        if not use.attributes:
            raise source.error(
                use.node,
                f"a kernel cannot use '{name}', which is of type {type(value).__name__}",
                "pass an array as an argument, or take a number or a string from this first",
            )
        members = []
        for attribute, inner in use.attributes.items():
            member = self._attribute(value, attribute)
            if member is _MISSING:
                raise source.error(inner.node, f"'{name}' has no attribute '{attribute}'")
            members += self._bind(source, attribute, inner, member)
        return [f"class {name}:", *_indented(members)]

    def _constant(self, value: Any) -> str | None:
        text = literal_of(value)
        try:
            hash(value)
        except TypeError:  # It holds a list or a dict, which can change in place.
            self.guards.append(lambda: literal_of(value) == text)
        return text

    def _callable(self, value: Any) -> str | None:
        if isinstance(value, Kernel) and isinstance(value._origin, PythonKernel):
            return self.define(value._origin.source, _KERNEL)
        if isinstance(value, Macro):
            return self.define(value.source, f"@{NAMESPACE}.macro(hygienic={value.hygienic})")
        if inspect.isfunction(value):
            return self._paths.get(value) or self.define(FunctionSource(value), "")
        return None

    def _table(self, source: FunctionSource, name: str, use: Use, array: Any) -> list[str]:
        """The statements that make an array a table in a kernel."""
        if math.prod(array.shape) > _MAX_TABLE or not _is_only_read(source, name):
            raise source.error(
                use.node,
                f"the array '{name}' is a constant here, so it can only be indexed to read, and "
                f"can have at most {_MAX_TABLE:,} elements",
                "pass it as an argument",
            )

        def contents() -> tuple[Any, ...]:
            copy = _native.copy_array(array, name, False)
            return copy.dtype, copy.shape, copy.tobytes()

        dtype, shape, _ = seen = contents()
        self.guards.append(lambda: contents() == seen)
        flat = (array.numpy() if isinstance(array, _native.Array) else array).reshape(-1).tolist()
        data = f"{NAMESPACE}.allocate_const({literal_of(flat)}, {dtype!r}, {shape})"
        return [
            f"_{name}_data = {data}",
            f"{name} = {NAMESPACE}.Buffer({shape}, {dtype!r}, data=_{name}_data)",
        ]


def _callee_of(value: Any) -> Any:
    """The Python function that a value stands for, if it does."""
    if isinstance(value, Kernel) and isinstance(value._origin, PythonKernel):
        return value._origin.source.function
    return value.source.function if isinstance(value, Macro) else value


def _definition(source: FunctionSource, decorator: str, tables: list[str]) -> list[str]:
    """The function's own lines, with `tables` as its first statements."""
    node = source.node
    if isinstance(node, ast.Lambda):
        return [_origin(source, node), f"_lambda = {ast.unparse(node)}"]
    lines = list(source.lines)
    if tables:
        first = node.body[0]
        position = first.lineno - node.lineno
        margin = lines[position][: source.column_of(first)]
        if margin.strip():
            raise source.error(first, "start the body on a line of its own")
        lines[position:position] = [margin + line for line in tables] + [_origin(source, first)]
    # Wherever the function stood, it keeps its margin, in a block that is always read.
    margin = _INDENT + lines[0][: source.column_of(node)]
    head = [margin + decorator] if decorator else []
    return ["if True:", *head, _origin(source, node), *_indented(lines)]
