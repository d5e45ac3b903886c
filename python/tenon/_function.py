"""A Python function as a script must see it: its text, and what Python has already evaluated."""

import ast
import contextlib
import inspect
import sys
from collections.abc import Hashable
from types import CodeType, FrameType, FunctionType, ModuleType
from typing import Any

from tenon._errors import Error
from tenon._free_names import Use, bound_in, note_uses
from tenon._language import T, Term
from tenon._literals import literal_of
from tenon._source import source_of

MISSING: Any = object()


def _locals_around(code: CodeType) -> dict[str, Any]:
    """Those of the function that is defining this code now. A closure keeps only some of them."""
    frame: FrameType | None = sys._getframe()
    while frame is not None and not any(each is code for each in frame.f_code.co_consts):
        frame = frame.f_back
    return dict(frame.f_locals) if frame and frame.f_locals is not frame.f_globals else {}


def _can_change(value: Any) -> bool:
    """Whether a script would not keep seeing what the value is now."""
    if isinstance(value, tuple):
        return hasattr(value, "_fields") or any(map(_can_change, value))
    if isinstance(value, ModuleType):
        return value.__name__.partition(".")[0] not in ("math", "numpy", "tenon", "torch", "tvm")
    text = literal_of(value)
    # A buffer's quoted sizes mean something only in the kernel that uses it.
    return text is None or ".Buffer" in text or not isinstance(value, Hashable)


class PythonFunction:
    """Python evaluates defaults and annotations once, and looks other names up in each call."""

    def __init__(self, function: FunctionType, is_kernel: bool) -> None:
        self.function = function
        self.source = source_of(function)
        self.uses: dict[str, Use] = {}
        # The names that stay as they are, and the expressions that give way to such a name.
        self.frozen: dict[str, Any] = {}
        self.replacements: dict[ast.expr, str] = {}

        node = self.source.node
        if not is_kernel:
            values = [*(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values()]
            defaults = [*node.args.defaults, *filter(None, node.args.kw_defaults)]
            for default, value in zip(defaults, values, strict=False):
                self._replace(default, value)
        elif isinstance(node, ast.FunctionDef):
            self._read_annotations(node)
        body = node.body if isinstance(node.body, list) else [node.body]
        note_uses(body, bound_in(node), self.uses)

    def holder_of(self, name: str) -> tuple[Any, str]:
        """Where Python would look the name up: in a cell's attribute, or in the globals."""
        free = self.function.__code__.co_freevars
        if name in free and self.function.__closure__:
            return self.function.__closure__[free.index(name)], "cell_contents"
        return self.function.__globals__, name

    def value_of(self, name: str) -> Any:
        holder, key = self.holder_of(name)
        try:
            return holder.get(key, MISSING) if type(holder) is dict else getattr(holder, key)
        except ValueError:  # The variable has no value yet.
            return MISSING

    def read_helpers(self) -> None:
        """Takes the text of the plain functions that this uses, before their files can change."""
        pending = [(self.value_of(name), use) for name, use in self.uses.items()]
        while pending:
            value, use = pending.pop()
            if isinstance(value, ModuleType):
                pending += [
                    (vars(value).get(name), inner) for name, inner in use.attributes.items()
                ]
            elif inspect.isfunction(value):
                # If it cannot be read, the call that needs it says so.
                with contextlib.suppress(Error):
                    source_of(value)

    def _replace(self, node: ast.expr, value: Any) -> None:
        name = self.replacements[node] = f"_{len(self.replacements)}"
        self.frozen[name] = value
        self.uses[name] = Use(node)

    def _read_annotations(self, node: ast.FunctionDef) -> None:
        parameters = [*node.args.posonlyargs, *node.args.args, *node.args.kwonlyargs]
        annotations = {each.arg: each.annotation for each in parameters} | {"return": node.returns}
        local = _locals_around(self.function.__code__)
        own = [
            *annotations,
            *(each.name for each in node.type_params if isinstance(each, ast.TypeVar)),
        ]
        variables = [each.annotation for each in ast.walk(node) if isinstance(each, ast.AnnAssign)]
        for annotation in [*annotations.values(), *variables]:
            if isinstance(annotation, ast.Name) and annotation.id in ("float", "int"):
                self._replace(annotation, getattr(T, annotation.id + "64"))
        for parameter, annotation in annotations.items():
            if annotation is None or annotation in self.replacements:
                continue
            uses: dict[str, Use] = {}
            note_uses([annotation], own, uses)
            values = {name: local.get(name, self.value_of(name)) for name in uses}
            evaluated = self._evaluated(parameter, annotation, local)
            is_known = isinstance(evaluated, Term) and literal_of(evaluated) is not None
            if is_known and any(map(_can_change, values.values())):
                self._replace(annotation, evaluated)
            else:
                note_uses([annotation], own, self.uses)
            # The body should agree with the shapes, as when kernels are defined in a loop.
            self.frozen |= {name: value for name, value in values.items() if not _can_change(value)}

    def _evaluated(self, parameter: str, annotation: ast.expr, local: dict[str, Any]) -> Any:
        value = self.function.__annotations__.get(parameter)
        if isinstance(value, str) and not isinstance(annotation, ast.Constant):
            # Under `from __future__ import annotations`, it may name what only a script has.
            with contextlib.suppress(NameError):
                return eval(value, self.function.__globals__, local)
        return value
