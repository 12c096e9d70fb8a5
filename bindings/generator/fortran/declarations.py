"""How Fortran spells a dummy argument and an interface."""

import re
import textwrap

from ..c.declarations import value_type
from ..model import Function, Parameter
from .procedures import Interface, Procedure, dummies, has_ierror

_INTEGER = "integer(MPI_INTEGER_KIND)"
_ADDRESS = "integer(MPI_ADDRESS_KIND)"
_C_POINTER = "type(c_ptr)"
_BY_C_TYPE = {
    "int": _INTEGER,
    "MPI_Aint": _ADDRESS,
    "MPI_Count": "integer(MPI_COUNT_KIND)",
    "MPI_Offset": "integer(MPI_OFFSET_KIND)",
    "double": "real(c_double)",
}
_BY_KIND = {
    "attribute": _ADDRESS,
    "extra_state": _ADDRESS,
    "int_attribute": _INTEGER,
    "int_extra_state": _INTEGER,
    "logical": "logical",
    "opaque": "logical",
    "string": "character(len=*, kind=c_char)",
    "strings": "character(len=*, kind=c_char)",
    "string_lists": "character(len=*, kind=c_char)",
}


def statement(text: str) -> list[str]:
    """Continues a statement over as many lines as it needs."""
    *first, last = textwrap.wrap(text, 90, subsequent_indent="    ", break_long_words=False)
    return [f"{line} &" for line in first] + [last]


def indented(lines: list[str]) -> list[str]:
    return [f"  {line}" for line in lines]


def _type(parameter: Parameter, procedure: Procedure) -> str:
    kind = parameter.kind
    is_f08 = procedure.interface is Interface.MPI_F08
    if kind.is_handle or kind.name == "status":
        return f"type({kind.c_type})" if is_f08 else _INTEGER
    if kind.name in ("base_pointer", "detached_pointer"):
        return _C_POINTER if is_f08 or procedure.c_pointer else _ADDRESS
    return _BY_KIND.get(kind.name) or _BY_C_TYPE[value_type(parameter, procedure.large)]


def _bounds(parameter: Parameter, procedure: Procedure) -> str:
    bounds = []
    if parameter.kind.name == "status" and procedure.interface is not Interface.MPI_F08:
        bounds.append("MPI_STATUS_SIZE")
    elif parameter.kind.name == "rank_range":
        bounds.append("3")
    elif parameter.kind.name == "string_lists":
        bounds.append(procedure.function.of_kind("length")[0].name)
    if parameter.is_array or parameter.kind.name in ("strings", "string_lists"):
        bounds.append("*")
    return f"({', '.join(bounds)})" if bounds else ""


def _intent(parameter: Parameter, procedure: Procedure) -> list[str]:
    if not parameter.is_output:
        return ["intent(in)"]
    # Older programs count on outputs that a call leaves alone, and a sentinel is never written.
    may_be_sentinel = parameter.kind.name in ("weight", "error_code") and parameter.is_array
    may_be_sentinel |= "nullable" in parameter.flags
    if procedure.interface is not Interface.MPI_F08 or may_be_sentinel:
        return []
    return ["intent(inout)" if parameter.is_input else "intent(out)"]


def _dummy(parameter: Parameter, procedure: Procedure) -> list[str]:
    name = parameter.name
    is_f08 = procedure.interface is Interface.MPI_F08
    if parameter.callback:
        interface = parameter.callback.c_name(procedure.large)
        return [f"procedure({interface}) :: {name}" if is_f08 else f"external :: {name}"]
    is_bare_buffer = parameter.kind.name == "buffer" and not procedure.takes_descriptors
    if is_bare_buffer or (parameter.kind.name == "detached_pointer" and not is_f08):
        unchecked = [f"!GCC$ ATTRIBUTES NO_ARG_CHECK :: {name}", f"!DIR$ IGNORE_TKR {name}"]
        return [*unchecked, f"type(*) :: {name}(*)"]
    # gfortran takes only TARGET to mean that the address may be used after the call.
    lasting = ["asynchronous", "target"] if "async" in parameter.flags else []
    if parameter.kind.name == "buffer":
        intent = ["intent(in)"] if "const" in parameter.flags else []
        return [f"{', '.join(['type(*)', 'dimension(..)', *intent, *lasting])} :: {name}"]
    attributes = [_type(parameter, procedure), *_intent(parameter, procedure), *lasting]
    return [f"{', '.join(attributes)} :: {name}{_bounds(parameter, procedure)}"]


def _body(keyword: str, name: str, names: list[str], suffix: str, lines: list[str]) -> list[str]:
    parts = [line.split("::") for line in lines if not line.startswith("!")]
    text = " ".join(attributes + entity.partition("(")[2] for attributes, entity in parts)
    intrinsic = ", ".join(sorted(set(re.findall(r"\bc_\w+", text))))
    imported = ", ".join(sorted(set(re.findall(r"\bMPI_\w+", text))))
    uses = [f"use, intrinsic :: iso_c_binding, only: {intrinsic}"] if intrinsic else []
    imports = statement(f"import :: {imported}") if imported else []
    return [
        *statement(f"{keyword} {name}({', '.join(names)}){suffix}"),
        *indented([*uses, *imports, "implicit none (type, external)", *lines]),
        f"end {keyword} {name}",
    ]


def interface_body(procedure: Procedure, name: str, prefix: str) -> list[str]:
    """``prefix`` is "P" for the profiling twin."""
    function = procedure.function
    parameters = dummies(function, procedure.large)
    names = [parameter.name for parameter in parameters]
    lines = [line for parameter in parameters for line in _dummy(parameter, procedure)]
    if function.returns.name != "error_code":
        lines.append(f"{_BY_C_TYPE[function.returns.c_type]} :: {prefix}{name}")
        return _body("function", prefix + name, names, "", lines)
    if has_ierror(function):
        is_f08 = procedure.interface is Interface.MPI_F08
        names.append("ierror")
        lines.append(f"{_INTEGER}{', optional, intent(out)' if is_f08 else ''} :: ierror")
    label = prefix.lower() + procedure.symbol
    suffix = f' bind(c, name="{label}")' if procedure.takes_descriptors else ""
    return _body("subroutine", prefix + name, names, suffix, lines)


def callback_body(callback: Function, large: bool) -> list[str]:
    """The standard gives these arguments no intent, and a procedure must match exactly."""
    procedure = Procedure(callback, Interface.MPI_F08, large)
    parameters = dummies(callback, large)
    names = [parameter.name for parameter in parameters]
    lines = [
        f"{_C_POINTER}, value :: {parameter.name}"
        if parameter.kind.name in ("buffer", "base_pointer")
        else f"{_type(parameter, procedure)} :: {parameter.name}"
        for parameter in parameters
    ]
    if has_ierror(callback):
        names.append("ierror")
        lines.append(f"{_INTEGER} :: ierror")
    return _body("subroutine", callback.c_name(large), names, "", lines)
