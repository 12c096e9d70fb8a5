"""The constants of the ABI, in Java."""

from ..kinds import KINDS
from ..model import Api
from .table import Field

_ADDRESS_TYPES = {"void*", "int*"} | {kind.c_type for kind in KINDS.values() if kind.is_handle}
_FOREIGN_PREFIXES = ("MPI_T_", "MPI_F_")


def public_constants(api: Api) -> str:
    """The integer fields of the class ``MPI``."""
    return "".join(
        f"  /** The value of {{@code {c.name}}}. */\n"
        f"  public static final int {c.name.removeprefix('MPI_')} = {c.value};\n"
        for c in api.constants
        if c.c_type in ("int", "MPI_Offset") and not c.name.startswith(_FOREIGN_PREFIXES)
    )


def public_handles(api: Api, fields: list[Field]) -> str:
    """The objects in the class ``MPI``."""
    classes = {c.name: c.c_type.removeprefix("MPI_") for c in api.constants}
    lines = []
    for field in fields:
        java_class = classes[field.c_name].replace("Comm", "Intracomm")
        value = f"new {java_class}(Abi.{field.c_name})"
        for clause in field.clauses:
            if clause == "passable":
                value = f"Handle.passable({value})"
            else:
                factory, element = clause.split()
                value = f"Datatype.{factory}(Abi.{field.c_name}, Element.{element.upper()})"
        declaration = f"public static final {java_class} {field.name} = {value};"
        lines.append(f"  /** {field.summary} */\n  {declaration}\n")
    return "\n".join(lines)


def abi_class(api: Api) -> str:
    fields = "".join(
        f"  static final long {c.name} = {c.value};\n"
        for c in api.constants
        if c.c_type in _ADDRESS_TYPES or c.c_type.endswith("_attr_function*")
    )
    return (
        "package mpi;\n\n/** The predefined handles and special addresses of the ABI. */\n"
        f"final class Abi {{\n{fields}\n  private Abi() {{}}\n}}\n"
    )
