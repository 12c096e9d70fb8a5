"""The pieces of one generated method, which each kind of argument adds to."""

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
    delegation: Result | None = None
    """The result of a method that calls other methods, and no C function."""

    @property
    def function(self) -> Function:
        assert self.entry.function, self.entry.name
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
