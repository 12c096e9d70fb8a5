"""The pieces of one generated method, which each kind of argument adds to."""

import ast
from dataclasses import dataclass, field

from ..model import Function, Parameter
from .table import Class, Entry, Keyword


@dataclass(frozen=True)
class Given:
    """A C parameter, and the C++ expression for the Python object that it comes from."""

    parameter: Parameter
    keyword: Keyword
    source: str

    @property
    def label(self) -> str:
        return f'"{self.keyword.name}"'

    @property
    def operands(self) -> str:
        return f"{self.source}, {self.label}"


@dataclass(frozen=True)
class Result:
    expression: str
    """Of the C++ type ``py::object``."""
    annotation: str


@dataclass
class Call:
    owner: Class
    entry: Entry
    has_self: bool = False
    keywords: list[Keyword] = field(default_factory=list)
    annotations: dict[str, str] = field(default_factory=dict)
    before: list[str] = field(default_factory=list)
    values: dict[str, str] = field(default_factory=dict)
    """The C++ expression to pass for each C parameter."""
    after: list[str] = field(default_factory=list)
    """Runs even if the function failed."""
    on_success: list[str] = field(default_factory=list)
    results: dict[str, Result] = field(default_factory=dict)
    further_results: list[Result] = field(default_factory=list)
    """After those of the C function."""
    kept: list[str] = field(default_factory=list)
    """Objects that must outlive the operation."""
    sizes: list[str] = field(default_factory=list)
    """Of the buffers, in bytes."""

    @property
    def function(self) -> Function:
        return self.entry.function

    @property
    def summary(self) -> str:
        return self.entry.summary or self.function.summary

    @property
    def symbol(self) -> str:
        return f"{self.owner.name.lower() or 'module'}_method_{self.entry.name}".replace("__", "_0")

    def value(self, parameter: Parameter) -> str:
        return self.values[parameter.name]


def variable(parameter: Parameter) -> str:
    """The suffix keeps it apart from keywords, macros and the runtime's names."""
    return f"{parameter.name}_value"


def python_expression(text: str, keywords: list[Keyword]) -> str:
    """C++ for an expression of the table: of arguments, constants and attributes of ``self``."""

    def translate(node: ast.expr) -> str:
        match node:
            case ast.Name("self"):
                return "self"
            case ast.Name(name) if name in (keyword.name for keyword in keywords):
                return f"{name}_given"
            case ast.Name(name):
                return f'{"this_module" if name.isupper() else "self"}.attr("{name}")'
            case ast.Call(function, arguments):
                return f"{translate(function)}({', '.join(map(translate, arguments))})"
            case ast.Subscript(sequence, ast.Constant(index)):
                return f"py::object({translate(sequence)})[py::int_({index!r})]"
            case ast.BinOp(left, ast.Add(), right):
                return f"py::object({translate(left)}) + {translate(right)}"
            case ast.Compare(left, [ast.Eq() | ast.NotEq() as comparison], [right]):
                method = "equal" if isinstance(comparison, ast.Eq) else "not_equal"
                return f"py::bool_({translate(left)}.{method}({translate(right)}))"
            case ast.List(items) | ast.Tuple(items):
                return f"py::make_tuple({', '.join(map(translate, items))})"
        raise ValueError(f"methods.txt: cannot translate {text!r}")

    return f"py::object({translate(ast.parse(text, mode='eval').body)})"
