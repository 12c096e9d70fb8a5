"""Fills the templates in ``fortran/interfaces``."""

from itertools import groupby
from pathlib import Path
from string import Template

from ..model import Api, Function
from . import constants
from .declarations import callback_body, indented, interface_body, statement
from .procedures import Interface, functions, procedures

_TEMPLATES = Path(__file__).parents[3] / "fortran" / "interfaces"
_COMPARISONS = {"==": "equal", "/=": "differ"}
_RESULT_TYPES = {"double": "REAL(KIND=8)", "MPI_Aint": "INTEGER(KIND=8)"}


def _fill(name: str, indent: int, **parts: list[str]) -> str:
    template = Template((_TEMPLATES / f"{name}.in").read_text(encoding="utf-8"))
    separator = "\n" + " " * indent
    text = template.substitute({key: separator.join(lines) for key, lines in parts.items()})
    return "".join(f"{line.rstrip()}\n" for line in text.splitlines())


def _block(opening: str, bodies: list[list[str]]) -> list[str]:
    closing = f"end {opening.removeprefix('abstract ')}"
    return [opening, *indented([line for body in bodies for line in body]), closing]


def _interfaces(function: Function, interface: Interface, prefix: str) -> list[str]:
    specifics = procedures(function, interface)
    # Outside a generic, an element may stand for an array, as it does in older programs.
    if interface is Interface.MPI and len(specifics) == 1:
        return _block("interface", [interface_body(specifics[0], function.name, prefix)])
    lines = []
    for generic, members in groupby(specifics, key=lambda specific: specific.generic_name):
        bodies = [interface_body(member, member.specific_name, prefix) for member in members]
        lines += _block(f"interface {prefix}{generic}", bodies)
    return lines


def _all_interfaces(api: Api, interface: Interface) -> list[str]:
    lines = []
    for function in functions(api):
        for prefix in ("", "P"):
            lines += _interfaces(function, interface, prefix)
    return lines


def _common_module(api: Api) -> str:
    types = []
    comparisons = []
    for name in constants.HANDLE_TYPES:
        types += [
            f"type, bind(c) :: {name}",
            "  integer(MPI_INTEGER_KIND) :: MPI_VAL",
            f"end type {name}",
        ]
    for operator, verb in _COMPARISONS.items():
        names = {name: f"{name[4:].lower()}s_{verb}" for name in constants.HANDLE_TYPES}
        types += _block(f"interface operator({operator})", [_list("module procedure", names)])
        types += _list("private ::", names)
        for name, comparison in names.items():
            comparisons += [
                f"elemental logical function {comparison}(left, right)",
                f"  type({name}), intent(in) :: left, right",
                f"  {comparison} = left%MPI_VAL {operator} right%MPI_VAL",
                f"end function {comparison}",
            ]
    shared = _shared(api)
    return _fill("mpi_common.f90", 2, shared=shared, types=types, comparisons=comparisons)


def _shared(api: Api) -> list[str]:
    """What every module declares."""
    values = [f"integer, parameter :: {n} = {v}" for n, v in constants.integers(api).items()]
    values += [
        f"integer(MPI_OFFSET_KIND), parameter :: {constant.name} = {constant.value}"
        for constant in constants.offsets(api)
    ]
    return _fill("shared", 0, constants=values).splitlines()


def _list(opening: str, names: dict[str, str]) -> list[str]:
    return statement(f"{opening} {', '.join(names.values())}")


def _f08_module(api: Api) -> str:
    callbacks = [
        callback_body(callback, large)
        for callback in api.callbacks
        if not callback.flags & {"c_only", "no_f08"} and callback.chapter != "tools"
        for large in callback.forms
    ]
    predefined = constants.predefined_callbacks(api, is_f08=True)
    return _fill(
        "mpi_f08.f90",
        2,
        handles=[
            f"type({c.c_type}), parameter :: {c.name} = {c.c_type}({c.value})"
            for c in constants.handles(api)
        ],
        callbacks=_block("abstract interface", callbacks)
        + [f"procedure({interface}) :: {name}" for name, interface in predefined.items()],
        interfaces=_all_interfaces(api, Interface.MPI_F08),
    )


def _older(api: Api) -> list[str]:
    """What the module ``mpi`` declares at either width of integers."""
    predefined = constants.predefined_callbacks(api, is_f08=False)
    return _fill(
        "older",
        0,
        handles=[
            f"integer, parameter :: {n} = {v}" for n, v in constants.handle_values(api).items()
        ],
        callbacks=[f"external :: {name}" for name in predefined],
        interfaces=_all_interfaces(api, Interface.MPI),
    ).splitlines()


def _header(api: Api) -> str:
    """No line is continued or passes column 72, so the file is valid in both source forms."""
    values = constants.integers(api) | constants.handle_values(api)
    typed = [("INTEGER", name, value) for name, value in values.items()]
    typed += [("INTEGER(KIND=8)", c.name, c.value) for c in constants.offsets(api)]
    lines = []
    for type_name, name, value in typed:
        lines += [f"{type_name} {name}", f"PARAMETER ({name}={value})"]
    externals = [f"EXTERNAL {name}" for name in constants.predefined_callbacks(api, is_f08=False)]
    for function in functions(api):
        if result := _RESULT_TYPES.get(function.returns.c_type):
            names = f"{function.name}, P{function.name}".upper()
            externals += [f"{result} {names}", f"EXTERNAL {names}"]
    return _fill("mpif.h", 6, constants=lines, externals=externals)


def interface_files(api: Api) -> dict[str, str]:
    older = _older(api)
    return {
        "fortran/modules/mpi_common.f90": _common_module(api),
        "fortran/modules/mpi_f08.f90": _f08_module(api),
        "fortran/modules/mpi.f90": _fill("mpi.f90", 2, older=older),
        "fortran/modules/mpi_wide.f90": _fill("mpi_wide.f90", 2, shared=_shared(api), older=older),
        "include/mpif.h": _header(api),
    }
