"""Translates the table's expressions into C++."""

import ast

from .table import Keyword

_BUILTINS = ("hasattr", "len", "range")
_OPERATORS = {ast.Add: "+", ast.Mult: "*"}
_COMPARISONS = {ast.Is: "is", ast.Eq: "equal", ast.NotEq: "not_equal"}


def attribute(owner: str, name: str) -> str:
    """CPython caches the look-up of a name only if that is interned."""
    made = f'static const py::handle name = PyUnicode_InternFromString("{name}"); return name;'
    return f"py::getattr({owner}, [] {{ {made} }}())"


def python_expression(text: str, keywords: list[Keyword]) -> str:
    """C++ for an expression of the table: of arguments, constants and attributes of ``self``."""

    def translate(node: ast.expr) -> str:
        """Each result is a ``py::object``."""
        match node:
            case ast.Constant(None):
                return "py::object(py::none())"
            case ast.Constant(int(number)):
                return f"py::object(py::int_({number}))"
            case ast.Constant(str(word)):
                return f'py::object(py::str("{word}"))'
            case ast.Name("self"):
                return "py::reinterpret_borrow<py::object>(self)"
            case ast.Name(name) if name in (keyword.name for keyword in keywords):
                return f"py::reinterpret_borrow<py::object>({name}_given)"
            case ast.Name(name) if name in _BUILTINS:
                return attribute('py::module_::import("builtins")', name)
            case ast.Name(name):
                return attribute("this_module" if name.isupper() else "self", name)
            case ast.Attribute(ast.Name("MPI"), name):
                return attribute("this_module", name)
            case ast.Attribute(owner, name):
                return attribute(translate(owner), name)
            case ast.Call(ast.Name("temporary"), [made]):
                return f"py::object(Temporary{{{translate(made)}}}.object)"
            case ast.Call(function, arguments):
                return f"{translate(function)}({', '.join(map(translate, arguments))})"
            case ast.Subscript(sequence, ast.Slice(ast.Constant(int(start)), None, None)):
                return f"py::object({translate(sequence)}[py::slice({start}, PY_SSIZE_T_MAX, 1)])"
            case ast.Subscript(sequence, index):
                return f"py::object({translate(sequence)}[{translate(index)}])"
            case ast.BinOp(left, operator, right) if type(operator) in _OPERATORS:
                return f"({translate(left)} {_OPERATORS[type(operator)]} {translate(right)})"
            case ast.IfExp(condition, chosen, otherwise):
                return f"({test(condition)} ? {translate(chosen)} : {translate(otherwise)})"
            case ast.Compare(_, [comparison]) if type(comparison) in _COMPARISONS:
                return f"py::object(py::bool_({test(node)}))"
            case ast.UnaryOp(ast.Not(), operand):
                return f"py::object(py::bool_(!{test(operand)}))"
            case ast.List(items) | ast.Tuple(items):
                return f"py::object(py::make_tuple({', '.join(map(translate, items))}))"
        raise ValueError(f"methods.txt: cannot translate {text!r}")

    def test(node: ast.expr) -> str:
        """Each result is a ``bool``."""
        match node:
            case ast.Compare(left, [comparison], [right]) if type(comparison) in _COMPARISONS:
                return f"{translate(left)}.{_COMPARISONS[type(comparison)]}({translate(right)})"
            case ast.BoolOp(ast.And(), operands):
                return f"({' && '.join(map(test, operands))})"
        return f"bool(py::bool_({translate(node)}))"

    return translate(ast.parse(text, mode="eval").body)
