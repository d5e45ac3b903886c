"""Spells a script's plain loops in C++, so that both compilers start from one text."""

import ast
from dataclasses import dataclass

C_TYPES = {"float32": "float", "float64": "double"}
OPERATORS = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.Div: "/",
    ast.LShift: "<<",
    ast.RShift: ">>",
    ast.BitAnd: "&",
    ast.BitOr: "|",
    ast.BitXor: "^",
    ast.And: "&&",
    ast.Or: "||",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
    ast.Eq: "==",
    ast.NotEq: "!=",
    ast.USub: "-",
    ast.Not: "!",
    ast.Invert: "~",
    # The kernels divide no negative integer, so C's rounding is the script's.
    ast.FloorDiv: "/",
    ast.Mod: "%",
}
PRELUDE = """#include <cmath>
#include <cstdint>
#include <cstdlib>
using namespace std;
template <class A, class B> auto tenon_min(A a, B b) { return a < b ? a : b; }
template <class A, class B> auto tenon_max(A a, B b) { return a > b ? a : b; }
"""


@dataclass
class Array:
    name: str
    shape: tuple[int, ...]
    dtype: str

    @staticmethod
    def of(name: str, declaration: ast.expr | None) -> "Array":
        """Reads a call such as T.Buffer((2, 3), "int32")."""
        assert isinstance(declaration, ast.Call)
        shape, *rest = map(ast.literal_eval, declaration.args)
        return Array(name, shape, rest[0] if rest else "float32")

    def declared(self, declarator: str, dimensions: tuple[int, ...]) -> str:
        return f"{c_type(self.dtype)} {declarator}{''.join(f'[{n}]' for n in dimensions)}"


def c_type(dtype: str) -> str:
    return C_TYPES.get(dtype, f"{dtype}_t")


def parameters_of(function: ast.FunctionDef) -> list[Array]:
    return [Array.of(each.arg, each.annotation) for each in function.args.args]


def expression(node: ast.expr) -> str:
    match node:
        case ast.Name(name):
            return name
        case ast.Constant(value):
            return f"{value!r}f" if isinstance(value, float) else repr(value)
        case ast.Subscript(array, index):
            indices = index.elts if isinstance(index, ast.Tuple) else [index]
            return expression(array) + "".join(f"[{expression(each)}]" for each in indices)
        case ast.BinOp(left, op, right) | ast.Compare(left, [op], [right]):
            return f"({expression(left)} {OPERATORS[type(op)]} {expression(right)})"
        case ast.BoolOp(op, values):
            return "(" + f" {OPERATORS[type(op)]} ".join(map(expression, values)) + ")"
        case ast.UnaryOp(op, operand):
            return f"({OPERATORS[type(op)]}{expression(operand)})"
        case ast.IfExp(test, chosen, other):
            return f"({expression(test)} ? {expression(chosen)} : {expression(other)})"
        case ast.Call(ast.Attribute(attr="Cast"), [ast.Constant(str(dtype)), value]):
            return f"static_cast<{c_type(dtype)}>({expression(value)})"
        case ast.Call(ast.Attribute(attr=name), arguments):
            prefix = "tenon_" if name in ("min", "max") else ""
            return f"{prefix}{name}({', '.join(map(expression, arguments))})"
    raise ValueError(f"line {node.lineno}: C has no spelling here for {ast.unparse(node)}")


def loops(target: ast.expr, over: ast.Call) -> str:
    bounds = [expression(each) for each in over.args]
    names = [ast.unparse(each) for each in getattr(target, "elts", [target])]
    is_grid = ast.unparse(over.func) == "T.grid"
    ranges = [["0", end] for end in bounds] if is_grid else [["0", *bounds][-2:]]
    return "".join(
        f"for (int {name} = {start}; {name} < {end}; ++{name}) "
        for name, (start, end) in zip(names, ranges, strict=True)
    )


def statement(node: ast.stmt) -> str:
    match node:
        case ast.For(target, ast.Call() as over, body):
            return loops(target, over) + block(body)
        case ast.If(test, body, otherwise):
            return f"if ({expression(test)}) {block(body)} else {block(otherwise)}"
        case ast.While(test, body):
            return f"while ({expression(test)}) {block(body)}"
        case ast.Assign([ast.Name(name)], ast.Call(ast.Attribute(attr="alloc_buffer")) as call):
            array = Array.of(name, call)
            storage = "" if array.shape == (1,) else "alignas(64) static "
            return f"{storage}{array.declared(name, array.shape)};"
        case ast.Assign([ast.Name(name)], value):
            return f"const auto {name} = {expression(value)};"
        case ast.Assign([target], value):
            return f"{expression(target)} = {expression(value)};"
        case ast.AugAssign(target, op, value):
            return f"{expression(target)} {OPERATORS[type(op)]}= {expression(value)};"
    raise ValueError(f"line {node.lineno}: C has no spelling here for {ast.unparse(node)}")


def block(body: list[ast.stmt]) -> str:
    return "{\n" + "\n".join(map(statement, body)) + "\n}"


def as_c(function: ast.FunctionDef) -> str:
    """A function `kernel`, whose arrays have fixed shapes and are known not to overlap."""
    arrays = [
        each.declared(f"(*__restrict {each.name})", each.shape[1:])
        for each in parameters_of(function)
    ]
    return f'{PRELUDE}extern "C" void kernel({", ".join(arrays)}) {block(function.body)}\n'
