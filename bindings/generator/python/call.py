"""The pieces of one generated method, which each kind of argument adds to."""

from dataclasses import dataclass, field

from ..model import Parameter
from .table import Class, Entry, Keyword


@dataclass(frozen=True)
class Argument:
    """The C parameters that one Python argument stands for."""

    name: str
    form: str
    """``value``, ``target``, or one of the forms in ``buffers.py``."""
    parameters: tuple[Parameter, ...]

    @property
    def first(self) -> Parameter:
        return self.parameters[0]


@dataclass(frozen=True)
class Given:
    """An argument, and the C++ expression for its Python object."""

    argument: Argument
    keyword: Keyword
    source: str

    @property
    def label(self) -> str:
        return f'"{self.keyword.name}"'


@dataclass(frozen=True)
class Result:
    expression: str
    """Of the C++ type ``Ref``."""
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
    kept: list[str] = field(default_factory=list)
    """Objects that must outlive the operation."""
    sizes: list[str] = field(default_factory=list)
    """Of the buffers, in bytes."""

    @property
    def parameters(self) -> list[Parameter]:
        return self.entry.function.parameters_of(large=True)

    @property
    def symbol(self) -> str:
        return f"{self.owner.name.lower() or 'module'}_method_{self.entry.name}".replace("__", "_0")


def variable(parameter: Parameter) -> str:
    """The suffix keeps it apart from keywords, macros and the runtime's names."""
    return f"{parameter.name}_value"
