"""A Python function's text, and the names that it takes from outside."""

import ast
import functools
import linecache
import os
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from types import CodeType, FrameType, FunctionType
from typing import Any, TypeAlias

from tenon._errors import Error
from tenon._options import printable

Definition: TypeAlias = ast.FunctionDef | ast.Lambda

_SCOPES = (ast.FunctionDef, ast.Lambda, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


@dataclass
class Use:
    """How a function uses a name from outside, or an attribute of such a use."""

    node: ast.expr  # The first.
    attributes: dict[str, "Use"] = field(default_factory=dict)


@functools.lru_cache(4)
def _definitions_in(text: str) -> dict[int, list[Definition]]:
    """By the line that Python says each starts on, which is that of its first decorator."""
    found: dict[int, list[Definition]] = {}
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, Definition):
            first = [*getattr(node, "decorator_list", []), node][0]
            found.setdefault(first.lineno, []).append(node)
    return found


def _is_source_of(node: Definition, code: CodeType) -> bool:
    if isinstance(node, ast.FunctionDef):
        return node.name == code.co_name
    # One line may hold several lambdas.
    body = node.body
    start, end = (body.lineno, body.col_offset), (body.end_lineno or 0, body.end_col_offset or 0)
    places = [(line or 0, column or 0) for line, _, column, _ in code.co_positions()]
    return code.co_name == "<lambda>" and any(start <= place < end for place in places)


def _bound_in(node: ast.AST) -> Iterator[str]:
    """The names that a scope binds itself."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.arg):
            yield child.arg
        elif isinstance(child, ast.Name) and not isinstance(child.ctx, ast.Load):
            yield child.id
        elif isinstance(child, ast.FunctionDef | ast.TypeVar):
            yield child.name
        if not isinstance(child, _SCOPES):
            yield from _bound_in(child)


def _note_uses(node: ast.AST, bound: frozenset[str], uses: dict[str, Use]) -> Use | None:
    """Adds the free names under `node` to `uses`. Returns the use that `node` itself is, if any."""
    if isinstance(node, ast.Name):
        return None if node.id in bound else uses.setdefault(node.id, Use(node))
    if isinstance(node, ast.Attribute):
        owner = _note_uses(node.value, bound, uses)
        return owner and owner.attributes.setdefault(node.attr, Use(node))
    if isinstance(node, _SCOPES):
        bound = bound.union(_bound_in(node))
    for child in ast.iter_child_nodes(node):
        _note_uses(child, bound, uses)
    return None


def _defining_frame(code: CodeType) -> FrameType | None:
    frame: FrameType | None = sys._getframe()
    while frame is not None and not any(each is code for each in frame.f_code.co_consts):
        frame = frame.f_back
    return frame


class FunctionSource:
    """A function as it was written. Its file may change later, so the text is taken at once."""

    def __init__(self, function: FunctionType, is_kernel: bool = False) -> None:
        code = function.__code__
        self.function = function
        self.file = printable(code.co_filename)
        # Python's copy of a file's lines may be from before an edit.
        if os.path.isfile(code.co_filename):
            linecache.cache.pop(code.co_filename, None)
        lines = linecache.getlines(code.co_filename, function.__globals__)
        self.node = self._find("".join(lines), code)
        self.lines = [
            line.rstrip("\r\n") for line in lines[self.node.lineno - 1 : self.node.end_lineno]
        ]

        arguments = self.node.args
        parameters = [*arguments.posonlyargs, *arguments.args, *arguments.kwonlyargs]
        signature: list[ast.expr | None] = [*arguments.defaults]
        # Only a kernel's annotations mean something to Tenon.
        if is_kernel:
            signature += [parameter.annotation for parameter in parameters]
            signature += [getattr(self.node, "returns", None)]
        body = self.node.body if isinstance(self.node.body, list) else [self.node.body]
        self.uses: dict[str, Use] = {}
        bound = frozenset(_bound_in(self.node))
        self._note_all(signature, frozenset(each.arg for each in parameters))
        self.frozen = self._values_now(self.uses)
        self._note_all(body, bound)

    def error(self, node: ast.expr | ast.stmt, message: str, hint: str = "") -> Error:
        line = self.lines[node.lineno - self.node.lineno]
        column = self.column_of(node)
        text = f"{self.file}:{node.lineno}:{column + 1}: error: {message}\n{line}\n{' ' * column}^"
        return Error(text + (f"\nhint: {hint}" if hint else ""), self.file, node.lineno)

    def column_of(self, node: ast.expr | ast.stmt) -> int:
        """In characters from 0, where Python counts bytes."""
        line = self.lines[node.lineno - self.node.lineno]
        return len(line.encode()[: node.col_offset].decode())

    def _find(self, text: str, code: CodeType) -> Definition:
        try:
            candidates = _definitions_in(text).get(code.co_firstlineno, [])
        except SyntaxError:
            candidates = []
        # Of nested lambdas, the outer one comes first and holds the inner one's code too.
        for node in reversed(candidates):
            if _is_source_of(node, code):
                return node
        reason = "its file has changed" if text else "it is in no file and no notebook's cell"
        raise Error(
            f"{self.file}:{code.co_firstlineno}: error: cannot read the source of "
            f"'{code.co_name}': {reason}\nhint: tenon.compile takes a script's text",
            self.file,
            code.co_firstlineno,
        )

    def _note_all(self, nodes: Iterable[ast.AST | None], bound: frozenset[str]) -> None:
        for node in filter(None, nodes):
            _note_uses(node, bound, self.uses)

    def _values_now(self, names: Iterable[str]) -> dict[str, Any]:
        """Python evaluates a signature once, and a closure does not keep the names in it."""
        frame = _defining_frame(self.function.__code__)
        local = frame.f_locals if frame is not None else {}
        values = {}
        for name in names:
            if name in local:
                values[name] = local[name]
            elif (
                name not in self.function.__code__.co_freevars and name in self.function.__globals__
            ):
                values[name] = self.function.__globals__[name]
        return values
