"""The names that code takes from outside, and the attributes that it reads of them."""

import ast
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

Definition = ast.FunctionDef | ast.Lambda

_SCOPES = (ast.FunctionDef, ast.Lambda, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


@dataclass
class Use:
    """Of a free name, or of an attribute of another use."""

    node: ast.expr  # The first.
    attributes: dict[str, "Use"] = field(default_factory=dict)


def bound_in(scope: ast.AST) -> Iterator[str]:
    """The names that a scope binds itself."""
    for child in ast.iter_child_nodes(scope):
        if isinstance(child, ast.arg):
            yield child.arg
        elif isinstance(child, ast.Name) and not isinstance(child.ctx, ast.Load):
            yield child.id
        elif isinstance(child, ast.FunctionDef | ast.TypeVar):
            yield child.name
        if not isinstance(child, _SCOPES):
            yield from bound_in(child)


def note_uses(nodes: Iterable[ast.AST], bound: Iterable[str], uses: dict[str, Use]) -> None:
    """Adds to `uses` the names in `nodes` that are not `bound`."""
    names = frozenset(bound)
    for node in nodes:
        _note(node, names, uses)


def _note(node: ast.AST, bound: frozenset[str], uses: dict[str, Use]) -> Use | None:
    """Returns the use that `node` itself is, if it is one."""
    if isinstance(node, ast.Name):
        return None if node.id in bound else uses.setdefault(node.id, Use(node))
    if isinstance(node, ast.Attribute):
        owner = _note(node.value, bound, uses)
        return owner and owner.attributes.setdefault(node.attr, Use(node))
    inner = bound.union(bound_in(node)) if isinstance(node, _SCOPES) else bound
    note_uses(ast.iter_child_nodes(node), inner, uses)
    return None
