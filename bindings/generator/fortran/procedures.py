"""Which specific procedures each Fortran interface has, and what the standard calls them."""

from dataclasses import dataclass
from enum import Enum

from ..model import Api, Function, Parameter

C_ONLY_KINDS = ("argc", "argv", "varargs")
TEXT_KINDS = ("string", "strings", "string_lists")


class Interface(Enum):
    MPIF_H = "mpif.h"
    MPI = "mpi"
    MPI_F08 = "mpi_f08"


def functions(api: Api) -> list[Function]:
    return [function for function in api.functions if "c_only" not in function.flags]


def dummies(function: Function, large: bool) -> list[Parameter]:
    """The parameters that Fortran has, but for ``ierror``."""
    return [
        parameter
        for parameter in function.parameters_of(large)
        if "c_only" not in parameter.flags and parameter.kind.name not in C_ONLY_KINDS
    ]


def has_ierror(function: Function) -> bool:
    return function.returns.name == "error_code" and not function.of_kind("varargs")


def _overloads_large(function: Function) -> bool:
    """Whether the arguments tell the two forms apart. MPI_Aint and MPI_Count are one kind."""
    return any(p.kind.c_type == "int" and p.kind.large_c_type for p in function.parameters)


@dataclass(frozen=True)
class Procedure:
    function: Function
    interface: Interface
    large: bool = False
    c_pointer: bool = False
    """The twin outside ``mpi_f08`` that gives an address as TYPE(C_PTR)."""

    @property
    def takes_descriptors(self) -> bool:
        """Whether it is BIND(C), and so receives its buffers and strings as C descriptors."""
        buffers = self.function.of_kind("buffer")
        if self.interface is Interface.MPI:
            # Where a temporary is harmless, older programs may go on passing anything at all.
            return any("async" in buffer.flags for buffer in buffers)
        return self.interface is Interface.MPI_F08 and bool(buffers)

    @property
    def generic_name(self) -> str:
        return self.function.c_name(self.large and not _overloads_large(self.function))

    @property
    def specific_name(self) -> str:
        name = self.function.c_name(self.large)
        if self.interface is Interface.MPI_F08:
            return name + ("_f08ts" if self.takes_descriptors else "_f08")
        if self.c_pointer:
            return name + "_cptr"
        return name + ("_fts" if self.takes_descriptors else "")

    @property
    def symbol(self) -> str:
        return self.specific_name.lower() + ("" if self.takes_descriptors else "_")


def procedures(function: Function, interface: Interface) -> list[Procedure]:
    if interface is not Interface.MPI_F08:
        twins = (False, True) if function.of_kind("base_pointer") else (False,)
        return [Procedure(function, interface, c_pointer=twin) for twin in twins]
    if "no_f08" in function.flags:
        return []
    has_large_callback = any(p.has_large_form for p in function.of_kind("callback"))
    forms = (False, True) if _overloads_large(function) or has_large_callback else (False,)
    return [Procedure(function, interface, large) for large in forms]
