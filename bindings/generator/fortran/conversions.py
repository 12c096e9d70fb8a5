"""The C++ that turns each Fortran argument into a C argument, and each result back."""

from collections.abc import Callable
from dataclasses import dataclass

from .. import extents
from ..c.declarations import is_pointer, value_type
from ..model import Function, Parameter
from .procedures import C_ONLY_KINDS, TEXT_KINDS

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


def element_type(parameter: Parameter, large: bool) -> str:
    """The C++ type of one element of the Fortran argument."""
    kind = parameter.kind
    if parameter.callback:
        return "Procedure"
    if kind.name in TEXT_KINDS:
        return "char"
    return (
        "int" if kind.is_handle else _FORTRAN_INTEGERS.get(kind.name, value_type(parameter, large))
    )


def declaration(parameter: Parameter, large: bool) -> str:
    """The parameter as the converting function receives it."""
    if parameter.kind.name in TEXT_KINDS:
        return f"Characters {parameter.name}"
    return f"{element_type(parameter, large)} *{parameter.name}"


def c_value(parameter: Parameter, scalar: str | None = None) -> str:
    """An input that needs no copy, as C receives it."""
    if parameter.kind.name == "buffer":
        return f"c_buffer({parameter.name})"
    if parameter.is_array:
        return parameter.name
    scalar = scalar or f"*{parameter.name}"
    return f"to_handle<{parameter.kind.c_type}>({scalar})" if parameter.kind.is_handle else scalar


def _is_read(function: Function, parameter: Parameter) -> str:
    """Away from the root, an argument that only the root reads may hold anything."""
    if "at_root" in parameter.flags and function.root and function.communicator:
        return f"support::is_root({c_value(function.communicator)}, {c_value(function.root)})"
    return ""


def _if_read(function: Function, parameter: Parameter, value: str, otherwise: str) -> str:
    is_read = _is_read(function, parameter)
    return f"{is_read} ? {value} : {otherwise}" if is_read else value


def _array_length(function: Function, parameter: Parameter) -> str:
    if buffer := function.buffer(parameter):
        return extents.array_length(function, buffer, c_value)
    return _if_read(function, parameter, f"*{parameter.length}", "0")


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
        return Conversion(c_value(parameter), watch, may_throw=bool(watch))
    after = f"*{name} = to_number({name}_);" if parameter.is_output else ""
    before = f"{watch}auto {name}_ = {c_value(parameter)};"
    return Conversion(f"&{name}_", before, after, may_throw=bool(watch))


def _found(function: Function) -> str:
    """The condition under which a query has written its answer."""
    flags = [f"*{p.name} != 0" for p in function.of_kind("logical") if p.is_output]
    return " && ".join([_SUCCEEDED, *flags])


def _string(function: Function, parameter: Parameter) -> Conversion:
    name = parameter.name
    if parameter.is_input:
        trim = "both_ends" if "stripped" in parameter.flags else "trailing"
        text = _if_read(function, parameter, name, "Characters{}")
        before = f"CString {name}_({text}, CString::Trim::{trim});"
        return Conversion(f"{name}_.data()", before, may_throw=True)
    condition, before = _found(function), f"CString {name}_;"
    for length in function.of_kind("string_length"):
        if length.is_input:
            before = f"const int capacity = *{length.name}; CString {name}_(capacity);"
        if length.is_input and length.is_output:
            condition += " && capacity > 0"
    return Conversion(f"{name}_.data()", before, f"if ({condition}) {name}_.copy_to({name});", True)


def _strings(function: Function, parameter: Parameter) -> Conversion:
    """A call with a length takes that many strings or lists. A list ends at a blank entry."""
    name = parameter.name
    arguments = [_if_read(function, parameter, name, "Characters{}")]
    arguments += [c_value(length) for length in function.of_kind("length")]
    holder = "CStrings" if parameter.kind.name == "strings" else "CStringLists"
    before = f"{holder} {name}_({', '.join(arguments)});"
    return Conversion(f"{name}_.data()", before, may_throw=True)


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
    value = f"attribute_value(*{function.of_kind('keyval')[0].name}, {name}_)"
    integer = _FORTRAN_INTEGERS[parameter.kind.name]
    after = f"if ({_found(function)}) *{name} = static_cast<{integer}>({value});"
    return Conversion(f"&{name}_", f"void *{name}_ = nullptr;", after, may_throw=True)


def _extra_state(function: Function, parameter: Parameter) -> Conversion:
    procedures = ", ".join(p.name for p in function.of_kind("callback"))
    before = f"auto *state = callback_state({procedures}, *{parameter.name});"
    return Conversion("state", before, "if (outcome != MPI_SUCCESS) discard(state);", True)


def _callback(function: Function, parameter: Parameter, large: bool) -> Conversion:
    c_type = value_type(parameter, large)
    if function.of_kind("extra_state", "int_extra_state"):
        twins = [p for p in function.parameters if p.callback == parameter.callback]
        if len(twins) > 1:  # a data representation's conversions, which may be absent
            twin = f"fortran::{parameter.name}"
            return Conversion(f"c_conversion<{c_type}>({parameter.name}, {twin})")
        return Conversion(c_type.split("_", 1)[1].lower())
    # The address of a C handle is also the address of its number, so C can call it directly.
    return Conversion(f"reinterpret_cast<{c_type} *>({parameter.name})")


def _index(function: Function, parameter: Parameter) -> Conversion | None:
    if not function.of_kind("request"):
        return None
    name = parameter.name
    if not parameter.is_array:
        return Conversion(name, f"*{name} = MPI_UNDEFINED;", f"count_from_one({name}, 1);")
    count = next(p.name for p in function.of_kind("length") if p.is_output)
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
    "error_code": lambda _, p: Conversion(f"c_error_codes({p.name})") if p.is_array else None,
    "extra_state": _extra_state,
    "index": _index,
    "int_attribute": _attribute,
    "int_extra_state": _extra_state,
    "rank_range": lambda _, p: Conversion(f"reinterpret_cast<int(*)[3]>({p.name})"),
    "status": lambda _, p: Conversion(f"c_status({p.name})"),
    "string": _string,
    "strings": _strings,
    "string_lists": _strings,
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
