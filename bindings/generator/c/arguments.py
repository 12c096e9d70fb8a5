"""How an entry point checks each kind of argument and hands it to the implementation."""

from dataclasses import dataclass

from ..model import Function, Parameter
from .declarations import declaration, is_pointer


@dataclass(frozen=True)
class Argument:
    declaration: str
    """In the implementation, which serves the plain and the large-count form alike."""
    expression: str
    check: str = ""


def _pointer_check(function: Function, parameter: Parameter) -> str:
    name, length = parameter.name, parameter.length
    if parameter.flags & {"nullable", "conditional"} or not is_pointer(parameter):
        return ""
    if parameter.kind.is_untyped_pointer and not parameter.is_output:
        return ""
    if parameter.kind.name in ("buffer", "callback", "weight"):
        return ""  # null has a meaning: MPI_BOTTOM, MPI_COMM_NULL_COPY_FN and their kin
    if any(p.name == length and not p.is_output for p in function.parameters):
        return f'if ({length} > 0) require_pointer({name}, "{name}");'
    return "" if parameter.is_array else f'require_pointer({name}, "{name}");'


def _widened(parameter: Parameter, large: bool) -> tuple[str, str]:
    """The implementation's type and the expression for a kind that has two widths."""
    name = parameter.name
    if parameter.callback:
        return "AnyCallback", f"AnyCallback({name}, {str(large).lower()})"
    if parameter.is_output:
        return "IntegersOut", f"IntegersOut({name})"
    if parameter.is_array:
        return "Integers", f"Integers({name})"
    return "MPI_Count", name


def argument(function: Function, parameter: Parameter, large: bool) -> Argument:
    name, kind = parameter.name, parameter.kind
    by_value = not is_pointer(parameter)
    is_checked = by_value and not parameter.flags & {"nullable", "conditional"}
    check = _pointer_check(function, parameter)

    if kind.is_handle and is_checked:
        if kind.name == "info" and "not_hints" not in parameter.flags:
            return Argument(f"const InfoObject &{name}", f"hints({name})")
        if "as_handle" in parameter.flags:
            return Argument(f"{kind.c_type} {name}", name, f'lookup({name}, "{name}");')
        object_type = f"{kind.name.capitalize()}Object"
        handle = name
        buffer = function.buffer(parameter)
        if "null_if_empty" in parameter.flags and buffer and buffer.count:
            count = buffer.count.name
            handle = f"{count} == 0 && {name} == MPI_DATATYPE_NULL ? MPI_BYTE : {name}"
        binding = f'{object_type} &{name}_object = lookup({handle}, "{name}");'
        return Argument(f"{object_type} &{name}", f"{name}_object", binding)

    if is_checked and kind.name in ("count", "length"):
        error = "count" if kind.name == "count" or name.endswith("count") else "argument"
        check = f'require_non_negative({name}, "{name}", ErrorClass::{error});'

    if parameter.has_large_form:
        wide_type, expression = _widened(parameter, large)
        spelling = f"{wide_type} {name}"
    else:
        spelling, expression = declaration(parameter, large=True), name
    if "large_only" in parameter.flags and not large:
        return Argument(spelling, "{}")
    return Argument(spelling, expression, check)
