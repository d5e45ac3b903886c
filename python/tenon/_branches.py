"""The variables that an `if` defines for the code after it.

In a script, a variable ends with the block that defines it. So one that each branch assigns, and
that is read afterwards, must be defined ahead of the `if`.
"""

import ast
from collections.abc import Iterable, Iterator


def _names(nodes: Iterable[ast.AST], context: type[ast.expr_context]) -> set[str]:
    parts = (part for node in nodes for part in ast.walk(node))
    return {part.id for part in parts if isinstance(part, ast.Name) and type(part.ctx) is context}


def _surely_assigned(body: list[ast.stmt]) -> set[str]:
    names: set[str] = set()
    for statement in body:
        if isinstance(statement, ast.Assign | ast.AnnAssign):
            names |= _names([statement], ast.Store)
        elif isinstance(statement, ast.If):
            names |= _surely_assigned(statement.body) & _surely_assigned(statement.orelse)
    return names


def defined_by_branches(
    body: list[ast.stmt], known: set[str]
) -> Iterator[tuple[ast.If, list[str]]]:
    """`known` are the parameters and variables that are defined where `body` starts."""
    known = set(known)
    for position, statement in enumerate(body):
        new = _surely_assigned([statement]) - known
        # An `if` on constants opens no block, so what it assigns can stay a constant.
        tests = [part.test for part in ast.walk(statement) if isinstance(part, ast.If)]
        if new and isinstance(statement, ast.If) and _names(tests, ast.Load) & known:
            new &= _names(body[position + 1 :], ast.Load)
            if new:
                yield statement, sorted(new)
        known |= new
        inner = known | _names(filter(None, [getattr(statement, "target", None)]), ast.Store)
        for part in ("body", "orelse"):
            yield from defined_by_branches(getattr(statement, part, []), inner)
