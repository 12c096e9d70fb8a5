"""The C++ that turns each Fortran argument into a C argument, and each result back."""

from collections.abc import Callable
from dataclasses import dataclass

from ..c.declarations import is_pointer, value_type
from ..model import Blocks, Function, Parameter
from .procedures import C_ONLY_KINDS, of_kind

_FORTRAN_INTEGERS = {
    "attribute": "MPI_Aint",
    "extra_state": "MPI_Aint",
    "int_attribute": "int",
    "int_extra_state": "int",
}
_SUCCEEDED = "outcome == MPI_SUCCESS"


@dataclass(frozen=True)
class Conversion:
    expression: str
    before: str = ""
    after: str = ""
    """May read ``outcome``, the C function's result."""
    may_throw: bool = False


def declaration(parameter: Parameter, large: bool) -> str:
    """The parameter as the converting function receives it."""
    kind = parameter.kind
    if kind.name == "string":
        return f"Characters {parameter.name}"
    if parameter.callback:
        element = "Procedure"
    elif kind.name in ("strings", "string_lists"):
        element = "char"
    elif kind.is_handle:
        element = "int"
    else:
        element = _FORTRAN_INTEGERS.get(kind.name) or value_type(parameter, large)
    return f"{element} *{parameter.name}"


def handle(parameter: Parameter) -> str:
    return f"to_handle<{parameter.kind.c_type}>(*{parameter.name})"


def _array_length(function: Function, parameter: Parameter) -> str:
    buffer = function.buffer(parameter)
    if buffer is None:
        return f"*{parameter.length}"
    comm = handle(of_kind(function, "comm")[0])
    if buffer.blocks is Blocks.SOURCES:
        return f"source_count({comm})"
    if buffer.blocks is Blocks.DESTINATIONS:
        return f"destination_count({comm})"
    return f"c_buffer({buffer.name}) == MPI_IN_PLACE ? 0 : peer_count({comm})"


def _request_watch(function: Function, parameter: Parameter) -> str:
    if parameter.kind.name != "request" or not parameter.is_input:
        return ""
    count = _array_length(function, parameter) if parameter.is_array else "1"
    call = "starts" if "started" in parameter.flags else "may_complete"
    return f"const RequestWatch watch({parameter.name}, {count}, RequestWatch::Call::{call}); "


def _handle(function: Function, parameter: Parameter) -> Conversion:
    name, c_type = parameter.name, parameter.kind.c_type
    watch = _request_watch(function, parameter)
    if parameter.is_array:
        length = _array_length(function, parameter)
        before = f"{watch}HandleArray<{c_type}> {name}_({name}, {length});"
        after = f"{name}_.copy_to({name});" if parameter.is_output else ""
        return Conversion(f"{name}_.data()", before, after, may_throw=True)
    if not is_pointer(parameter):
        return Conversion(handle(parameter), watch, may_throw=bool(watch))
    after = f"*{name} = to_number({name}_);" if parameter.is_output else ""
    before = f"{watch}auto {name}_ = {handle(parameter)};"
    return Conversion(f"&{name}_", before, after, may_throw=bool(watch))


def _found(function: Function) -> str:
    """The condition under which a query has written its answer."""
    flags = [f"*{p.name} != 0" for p in of_kind(function, "logical") if p.is_output]
    return " && ".join([_SUCCEEDED, *flags])


def _string(function: Function, parameter: Parameter) -> Conversion:
    name = parameter.name
    if parameter.is_input:
        trim = "both_ends" if "stripped" in parameter.flags else "trailing"
        before = f"CString {name}_({name}, CString::Trim::{trim});"
        return Conversion(f"{name}_.data()", before, may_throw=True)
    condition, before = _found(function), f"CString {name}_;"
    for length in of_kind(function, "string_length"):
        if length.is_input:
            before = f"const int capacity = *{length.name}; CString {name}_(capacity);"
        if length.is_input and length.is_output:
            condition += " && capacity > 0"
    return Conversion(f"{name}_.data()", before, f"if ({condition}) {name}_.copy_to({name});", True)


def _string_length(function: Function, parameter: Parameter) -> Conversion | None:
    if not (parameter.is_input and parameter.is_output):
        return None
    name = parameter.name
    after = f"if ({_found(function)}) *{name} = {name}_ - 1;"
    return Conversion(f"&{name}_", f"int {name}_ = with_terminator(*{name});", after)


def _attribute(function: Function, parameter: Parameter) -> Conversion:
    name = parameter.name
    if parameter.is_input:
        before = f"void *{name}_ = box_attribute(*{name});"
        after = f"if (outcome != MPI_SUCCESS) release_attribute({name}_);"
        return Conversion(f"{name}_", before, after, may_throw=True)
    value = f"attribute_value(*{of_kind(function, 'keyval')[0].name}, {name}_)"
    integer = _FORTRAN_INTEGERS[parameter.kind.name]
    after = f"if ({_found(function)}) *{name} = static_cast<{integer}>({value});"
    return Conversion(f"&{name}_", f"void *{name}_ = nullptr;", after, may_throw=True)


def _extra_state(function: Function, parameter: Parameter) -> Conversion:
    procedures = ", ".join(p.name for p in of_kind(function, "callback"))
    before = f"auto *state = callback_state({procedures}, *{parameter.name});"
    return Conversion("state", before, "if (outcome != MPI_SUCCESS) discard(state);", True)


def _callback(function: Function, parameter: Parameter, large: bool) -> Conversion:
    c_type = value_type(parameter, large)
    if of_kind(function, "extra_state", "int_extra_state"):
        return Conversion(c_type.split("_", 1)[1].lower())
    # The address of a C handle is also the address of its number, so C can call it directly.
    return Conversion(f"reinterpret_cast<{c_type} *>({parameter.name})")


def _index(function: Function, parameter: Parameter) -> Conversion | None:
    if not of_kind(function, "request"):
        return None
    name = parameter.name
    if not parameter.is_array:
        return Conversion(name, f"*{name} = MPI_UNDEFINED;", f"count_from_one({name}, 1);")
    count = next(p.name for p in of_kind(function, "length") if p.is_output)
    return Conversion(name, f"*{count} = MPI_UNDEFINED;", f"count_from_one({name}, *{count});")


def _detached_pointer(_: Function, parameter: Parameter) -> Conversion:
    name = parameter.name
    after = f"if ({_SUCCEEDED} && {name}) *static_cast<void **>({name}) = fortran_buffer({name}_);"
    return Conversion(f"&{name}_", f"void *{name}_ = nullptr;", after)


_Converter = Callable[[Function, Parameter], Conversion | None]
_CONVERTERS: dict[str, _Converter] = {
    "attribute": _attribute,
    "buffer": lambda _, p: Conversion(f"c_buffer({p.name})"),
    "detached_pointer": _detached_pointer,
    "extra_state": _extra_state,
    "index": _index,
    "int_attribute": _attribute,
    "int_extra_state": _extra_state,
    "rank_range": lambda _, p: Conversion(f"reinterpret_cast<int(*)[3]>({p.name})"),
    "status": lambda _, p: Conversion(f"c_status({p.name})"),
    "string": _string,
    "string_length": _string_length,
    "weight": lambda _, p: Conversion(f"c_weights({p.name})"),
}


def conversion(function: Function, parameter: Parameter, large: bool) -> Conversion:
    kind = parameter.kind
    if "c_only" in parameter.flags or kind.name in C_ONLY_KINDS:
        return Conversion("{}")
    # C reads nothing but the handle whose error handler it calls.
    is_single_handle = kind.is_handle and parameter.is_input and not parameter.is_array
    if "unsupported" in function.flags and not is_single_handle:
        return Conversion("{}", f"(void){parameter.name};")
    if kind.is_handle:
        return _handle(function, parameter)
    if parameter.callback:
        return _callback(function, parameter, large)
    converter = _CONVERTERS.get(kind.name)
    special = converter(function, parameter) if converter else None
    return special or Conversion(parameter.name if is_pointer(parameter) else f"*{parameter.name}")
