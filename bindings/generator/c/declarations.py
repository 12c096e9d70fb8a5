"""How C spells a parameter and a prototype."""

from ..model import Function, Parameter


def value_type(parameter: Parameter, large: bool) -> str:
    """The C type of one element of the parameter."""
    if parameter.callback:
        return parameter.callback.c_name(large)
    kind = parameter.kind
    return kind.large_c_type if large and kind.large_c_type else kind.c_type


def is_pointer(parameter: Parameter) -> bool:
    """Whether C passes the address of the value."""
    return (
        parameter.is_output
        or parameter.is_array
        or parameter.kind.is_untyped_pointer
        or parameter.kind.name in ("string", "status", "callback")
        or "by_reference" in parameter.flags
    )


def declaration(parameter: Parameter, large: bool) -> str:
    if parameter.kind.name == "varargs":
        return "..."
    const = "const " if "const" in parameter.flags and is_pointer(parameter) else ""
    element = const + value_type(parameter, large)
    if parameter.kind.name == "rank_range":
        return f"{element} {parameter.name}[][3]"
    # Given MPI_UNWEIGHTED for a parameter spelt as an array, GCC warns of a read out of bounds.
    if parameter.is_array and parameter.kind.name != "weight":
        return f"{element} {parameter.name}[]"
    return f"{element} {'*' if is_pointer(parameter) else ''}{parameter.name}"


def parameter_list(function: Function, large: bool) -> str:
    return ", ".join(declaration(p, large) for p in function.parameters_of(large)) or "void"


def prototype(function: Function, large: bool, prefix: str = "") -> str:
    name = prefix + function.c_name(large)
    return f"{function.returns.c_type} {name}({parameter_list(function, large)})"
