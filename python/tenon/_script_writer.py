"""Writes the script for a Python function, with all that it reads from outside.

Each function gets a class of its own as its scope, in which its free names are bound:

    class _scope_1:
        factor = 2.5
        if True:
            @_T.prim_func(python=True)
    # tenon-origin: /home/app.py:12:1
            def scale(X: ...):
"""

import ast
import inspect
import math
import re
from types import BuiltinFunctionType, FunctionType, ModuleType
from typing import Any

from tenon import _native
from tenon._branches import defined_by_branches
from tenon._free_names import Use
from tenon._function import MISSING, PythonFunction
from tenon._kernel import Guard, Kernel, Script
from tenon._language import NAMESPACE, Macro, T, Term
from tenon._literals import literal_of
from tenon._options import Settings
from tenon._source import Source

_INDENT = "    "
_KERNEL = f"@{NAMESPACE}.prim_func(python=True)"
# A longer list is more than a script may hold.
_MAX_TABLE = 65_536
# The modules that a script can import.
_KNOWN_MODULES = ("math", "tenon", "tvm")


class PythonKernel:
    """The origin of a kernel under `@tenon.jit`."""

    def __init__(self, function: FunctionType) -> None:
        self.function = PythonFunction(function, is_kernel=True)
        source = self.function.source
        if not isinstance(source.node, ast.FunctionDef):
            raise source.error(source.node, "a kernel must be a `def`, not a lambda")
        self.function.read_helpers()
        parameters = inspect.signature(function).parameters.values()
        self.parameters = [p.name for p in parameters]
        self.defaults = {p.name: p.default for p in parameters if p.default is not p.empty}

    def script(self, settings: Settings) -> tuple[Script, list[Guard]]:
        writer = _Writer(settings)
        path = writer.define(self.function, _KERNEL)
        text = "\n".join(writer.lines) + "\n"
        return Script(text.encode(errors="replace"), self.function.source.file, path), writer.guards


def _indented(lines: list[str]) -> list[str]:
    return [line if line.startswith("# tenon-origin") else _INDENT + line for line in lines]


def _origin(source: Source, node: ast.expr | ast.stmt) -> str:
    return f"# tenon-origin: {source.file}:{node.lineno}:{source.column_of(node) + 1}"


def _is_array(value: Any) -> bool:
    return hasattr(type(value), "__dlpack__") and literal_of(value) is None


def _is_only_read(source: Source, name: str) -> bool:
    """Whether each use of an array is a load from it, or of its shape."""
    for parent in ast.walk(source.node):
        is_load = isinstance(getattr(parent, "ctx", None), ast.Load)
        reads = isinstance(parent, ast.Subscript | ast.Attribute) and is_load
        if reads or (isinstance(parent, ast.Call) and ast.unparse(parent.func) == "len"):
            continue
        if any(getattr(child, "id", None) == name for child in ast.iter_child_nodes(parent)):
            return False
    return True


def _function_behind(value: Any) -> Any:
    if isinstance(value, Kernel) and isinstance(value._origin, PythonKernel):
        return value._origin.function.function
    return value.function if isinstance(value, Macro) else value


def _definition(function: PythonFunction, decorator: str, tables: list[str]) -> list[str]:
    """The function's own lines, with `tables` as its first statements."""
    source, node = function.source, function.source.node
    if isinstance(node, ast.Lambda):
        names = [ast.Name(function.replacements[each]) for each in node.args.defaults]
        arguments = ast.arguments(**vars(node.args) | {"defaults": names})
        return [
            _origin(source, node),
            f"_lambda = {ast.unparse(ast.Lambda(arguments, node.body))}",
        ]
    lines = source.lines_with(function.replacements)
    ahead: dict[ast.stmt, list[str]] = {node.body[0]: tables} if tables else {}
    parameters = {each.arg for each in ast.walk(node.args) if isinstance(each, ast.arg)}
    for branch, variables in defined_by_branches(node.body, parameters) if decorator else []:
        # A bool gives way to the type of whatever the branches assign.
        ahead[branch] = [*ahead.get(branch, []), *(f"{name} = False" for name in variables)]
    for statement in sorted(ahead, key=lambda each: each.lineno, reverse=True):
        position = statement.lineno - node.lineno
        margin = lines[position][: source.column_of(statement)]
        if margin.strip():
            raise source.error(statement, "start the body on a line of its own")
        added = [margin + line for line in ahead[statement]]
        lines[position:position] = [*added, _origin(source, statement)]
    # Wherever the function stood, it keeps its margin, in a block that is always read.
    margin = _INDENT + lines[0][: source.column_of(node)]
    head = [margin + decorator] if decorator else []
    return ["if True:", *head, _origin(source, node), *_indented(lines)]


class _Writer:
    def __init__(self, settings: Settings) -> None:
        self.lines = [f"from tenon import T, T as {NAMESPACE}"]
        self.guards: list[Guard] = []
        self._settings = settings
        self._paths: dict[object, str] = {}  # Empty for a function that is being written.

    def define(self, function: PythonFunction, decorator: str) -> str:
        """Writes a function after those that it calls. Returns the name that it goes by."""
        source, key = function.source, function.function
        if key in self._paths:
            if not self._paths[key]:
                raise source.error(source.node, "this is called by what it calls, which recurses")
            return self._paths[key]
        self._paths[key] = ""
        scope = f"_scope_{len(self._paths)}"
        own_name = getattr(source.node, "name", "_lambda")
        bindings: list[str] = []
        tables: list[str] = []
        for name, use in function.uses.items():
            value = self._look_up(function, name)
            is_itself = name == own_name and _function_behind(value) is key
            if value is MISSING or is_itself or (name == "T" and value is T):
                continue
            if _is_array(value) and decorator == _KERNEL:
                tables += self._table(source, name, use, value)
            elif name in function.frozen and ".Buffer" in (text := literal_of(value) or ""):
                # In quotes, the type is read in the kernel, where its sizes mean something.
                bindings += [_origin(source, use.node), f"{name} = {text!r}"]
            else:
                bindings += self._bind(source, name, use, value)
        self.lines += ["", f"class {scope}:"]
        self.lines += _indented([*bindings, *_definition(function, decorator, tables)])
        self._paths[key] = f"{scope}.{own_name}"
        return self._paths[key]

    def _look_up(self, function: PythonFunction, name: str) -> Any:
        if name in function.frozen:
            return function.frozen[name]
        value = function.value_of(name)
        if value is not MISSING:
            self.guards.append((*function.holder_of(name), value))
        return value

    def _bind(self, source: Source, name: str, use: Use, value: Any) -> list[str]:
        """The lines that give `name` that value in a script."""
        if isinstance(value, ModuleType) and value.__name__.partition(".")[0] in _KNOWN_MODULES:
            return [f"import {value.__name__} as {name}"]
        if isinstance(value, BuiltinFunctionType) and value.__module__ == "math":
            return [f"from math import {value.__name__} as {name}"]
        if isinstance(value, BuiltinFunctionType) and value.__module__ == "builtins":
            return [f"{name} = {value.__name__}"]
        if isinstance(value, Kernel) and value._settings.strict_fp > self._settings.strict_fp:
            raise source.error(use.node, f"'{name}' has strict_fp, so its caller must have it too")
        text = self._callable(value)
        # A script knows the attributes of these itself, or meets them only in a dead branch.
        if text is None and (not use.attributes or value is None or type(value) is dict):
            text = self._constant(value)
        if text is None and isinstance(value, Term):
            text = literal_of(value)
        if text is not None:
            return [_origin(source, use.node), f"{name} = {text}"]
        if not use.attributes:
            raise source.error(
                use.node,
                f"a kernel cannot use '{name}', which is of type {type(value).__name__}",
                "pass it as an argument" if _is_array(value) else "",
            )
        return [f"class {name}:", *_indented(self._members(source, name, use, value))]

    def _members(self, source: Source, name: str, use: Use, owner: Any) -> list[str]:
        lines = []
        for attribute, inner in use.attributes.items():
            value = getattr(owner, attribute, MISSING)
            if value is MISSING:
                raise source.error(inner.node, f"'{name}' has no attribute '{attribute}'")
            self.guards.append(_guard_of_attribute(owner, attribute, value))
            lines += self._bind(source, attribute, inner, value)
        return lines

    def _constant(self, value: Any) -> str | None:
        text = literal_of(value)
        try:
            hash(value)
        except TypeError:  # It holds a list or a dict, which can change in place.
            self.guards.append(lambda: literal_of(value) == text)
        return text

    def _callable(self, value: Any) -> str | None:
        origin = value._origin if isinstance(value, Kernel) else None
        if isinstance(origin, PythonKernel):
            return self.define(origin.function, _KERNEL)
        if isinstance(origin, Script):
            return self._embed(origin)
        function = _function_behind(value)
        if not inspect.isfunction(function):
            return None
        # A tool that reloads modules gives a function new code in place.
        self.guards.append((function, "__code__", function.__code__))
        is_macro = isinstance(value, Macro)
        decorator = f"@{NAMESPACE}.macro(hygienic={value.hygienic})" if is_macro else ""
        return self.define(PythonFunction(function, is_kernel=False), decorator)

    def _embed(self, script: Script) -> str | None:
        """Adds a script that has just one function, as TVM prints them."""
        text = script.text.decode(errors="replace")
        names = re.findall(r"^def (\w+)", text, re.MULTILINE)
        if len(names) != 1 or script.defines or script.constants:
            return None
        if script not in self._paths:
            scope = f"_scope_{len(self._paths) + 1}"
            self._paths[script] = f"{scope}.{names[0]}"
            self.lines += ["", f"class {scope}:", f"# tenon-origin: {script.name}:1:1"]
            self.lines += _indented(text.splitlines())
        return self._paths[script]

    def _table(self, source: Source, name: str, use: Use, array: Any) -> list[str]:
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


def _guard_of_attribute(owner: Any, name: str, value: Any) -> Guard:
    if getattr(owner, name) is value or (text := literal_of(value)) is None:
        return owner, name, value
    # A property may make a new object each time.
    return lambda: literal_of(getattr(owner, name, MISSING)) == text
