"""The C++ that narrows the arguments of a program compiled with ``-fdefault-integer-8``."""

from .. import extents
from ..model import Function, Parameter
from .conversions import Conversion, c_value, element_type

_PER_ENTRY = {"status": "MPI_F_STATUS_SIZE", "rank_range": "3"}


def uses_large_form(function: Function) -> bool:
    """It takes wide counts as they are. Datatypes remember which form made them, so they don't."""
    widens = any(p.kind.c_type == "int" and p.kind.large_c_type for p in function.parameters)
    has_large_callback = any(p.has_large_form for p in function.of_kind("callback"))
    return (widens or has_large_callback) and "knows_form" not in function.flags


def is_narrowed(parameter: Parameter, large: bool) -> bool:
    return element_type(parameter, large) in ("int", "MPI_Status")


def _value(parameter: Parameter) -> str:
    """As C would receive it, for an expression that is evaluated on the wide arguments."""
    if parameter.kind.name == "buffer":
        return f"c_buffer(address_of({parameter.name}))"
    return c_value(parameter, f"static_cast<int>(*{parameter.name})")


def _only_at_root(function: Function, parameter: Parameter, value: str) -> str:
    if "at_root" not in parameter.flags or not (function.root and function.communicator):
        return value
    comm, root = _value(function.communicator), _value(function.root)
    return f"(support::is_root({comm}, {root}) ? {value} : 0)"


def _length(function: Function, parameter: Parameter) -> str:
    if not parameter.is_array:
        return "1"
    if parameter.implied is None:
        return _only_at_root(function, parameter, f"*{parameter.length}")
    rule, source = parameter.implied.rule, function.parameter(parameter.implied.source)
    if buffer := function.buffer(parameter):
        return extents.array_length(function, buffer, _value)
    if rule == "dimensions":
        return f"support::dimension_count({_value(source)})"
    length = _length(function, source)
    return length if rule == "as" else f"{rule}_of({source.name}, {length})"


def _error_codes(function: Function, parameter: Parameter) -> Conversion:
    """There is one for each process asked for, which the other ranks learn from the result."""
    name = parameter.name
    made = next(p for p in function.of_kind("comm") if not p.is_input)
    started = (
        f"(outcome == MPI_SUCCESS ? support::peer_count({c_value(made, f'{made.name}_')}) : 0)"
    )
    assert parameter.implied
    source = function.parameter(parameter.implied.source)
    asked = _only_at_root(function, source, _length(function, parameter))
    after = f"widen_error_codes({name}, std::max<Wide>({asked}, {started}));"
    return Conversion(f"narrow_error_codes({name})", after=after)


def _callback(parameter: Parameter, callback: Function) -> Conversion:
    if callback.of_kind("status"):
        return Conversion(f"narrow_query({parameter.name})")
    if callback.of_kind("error_code"):
        return Conversion(f"narrow_error_handler({parameter.name})")
    return Conversion(parameter.name)


def narrowing(function: Function, parameter: Parameter, large: bool) -> Conversion:
    name, kind = parameter.name, parameter.kind.name
    if parameter.callback:
        return _callback(parameter, parameter.callback)
    if not is_narrowed(parameter, large):
        return Conversion(name)
    if kind == "error_code" and parameter.is_array:
        return _error_codes(function, parameter)
    if not parameter.is_array and kind != "status":
        # An argument that the call ignores may hold anything.
        is_ignorable = "conditional" in parameter.flags and "at_root" not in parameter.flags
        is_read = parameter.is_input and not is_ignorable
        value = f'narrowed(*{name}, "{name}")' if is_read else f"static_cast<int>(*{name})"
        before = f"int {name}_ = {_only_at_root(function, parameter, value)};"
        return Conversion(f"&{name}_", before, f"*{name} = {name}_;" if parameter.is_output else "")
    length = _length(function, parameter)
    if kind in _PER_ENTRY:
        length = f"support::total({length}, {_PER_ENTRY[kind]})"
    label = f', "{name}"' if parameter.is_input and kind != "status" else ""
    return Conversion(
        f"{name}_.{'statuses' if kind == 'status' else 'data'}()",
        f"NarrowArray {name}_({name}, {length}{label});",
        f"{name}_.copy_back();" if parameter.is_output else "",
    )
