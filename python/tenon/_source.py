"""A Python function's text, as its file or its cell has it."""

import ast
import functools
import linecache
import os
import weakref
from types import CodeType, FunctionType

from tenon._errors import Error
from tenon._free_names import Definition
from tenon._options import printable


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


class Source:
    """One definition, with its lines."""

    def __init__(self, function: FunctionType) -> None:
        self.code = function.__code__
        self.file = printable(self.code.co_filename)
        # Python's copy of a file's lines may be from before an edit.
        if os.path.isfile(self.code.co_filename):
            linecache.cache.pop(self.code.co_filename, None)
        lines = linecache.getlines(self.code.co_filename, function.__globals__)
        self.node = self._find("".join(lines))
        self.lines = [
            line.rstrip("\r\n") for line in lines[self.node.lineno - 1 : self.node.end_lineno]
        ]

    def error(self, node: ast.expr | ast.stmt, message: str, hint: str = "") -> Error:
        line = self.lines[node.lineno - self.node.lineno]
        column = self.column_of(node)
        text = f"{self.file}:{node.lineno}:{column + 1}: error: {message}\n{line}\n{' ' * column}^"
        return Error(text + (f"\nhint: {hint}" if hint else ""), self.file, node.lineno)

    def column_of(self, node: ast.expr | ast.stmt) -> int:
        """In characters from 0, where Python counts bytes."""
        line = self.lines[node.lineno - self.node.lineno]
        return len(line.encode()[: node.col_offset].decode())

    def lines_with(self, replacements: dict[ast.expr, str]) -> list[str]:
        """The lines with other text for some expressions. All else stays on its line."""
        lines = [line.encode() for line in self.lines]
        for node in sorted(replacements, key=lambda n: (n.lineno, n.col_offset), reverse=True):
            first, last = node.lineno - self.node.lineno, (node.end_lineno or 0) - self.node.lineno
            text = replacements[node].encode()
            if last > first:
                text = b"(" + text + b"\n" * (last - first) + b")"
            whole = lines[first][: node.col_offset] + text + lines[last][node.end_col_offset :]
            lines[first : last + 1] = whole.split(b"\n")
        return [line.decode() for line in lines]

    def _find(self, text: str) -> Definition:
        line = self.code.co_firstlineno
        try:
            candidates = _definitions_in(text).get(line, [])
        except SyntaxError:
            candidates = []
        # Of nested lambdas, the outer one comes first and holds the inner one's code too.
        for node in reversed(candidates):
            if _is_source_of(node, self.code):
                return node
        reason = "its file has changed" if text else "it is in no file and no notebook's cell"
        raise Error(
            f"{self.file}:{line}: error: cannot read the source of '{self.code.co_name}': "
            f"{reason}\nhint: tenon.compile takes a script's text",
            self.file,
            line,
        )


_sources: weakref.WeakKeyDictionary[FunctionType, Source] = weakref.WeakKeyDictionary()


def source_of(function: FunctionType) -> Source:
    """The text as it was when first asked for, since the file may change while Python runs."""
    if function not in _sources or _sources[function].code is not function.__code__:
        _sources[function] = Source(function)
    return _sources[function]
