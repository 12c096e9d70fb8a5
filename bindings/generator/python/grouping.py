"""Groups a function's C parameters into Python arguments."""

from ..model import Parameter
from .call import Argument

_SIZES = ("count", "large_count", "aint", "byte_offset")
_NOT_IN_PYTHON = ("argc", "argv", "varargs", "string_length")


def _shape(parameter: Parameter) -> str:
    """A letter for the patterns below, in upper case for an array."""
    kind = parameter.kind.name
    if parameter.is_output and kind != "buffer":
        return "-"
    letters = {"buffer": "b", "datatype": "t", "displacement": "d", "int": "i"}
    letter = letters.get(kind, "n" if kind in _SIZES else "-")
    return letter.upper() if parameter.is_array else letter


# The first pattern that fits wins. Each gives the form of its buffers, and the positions of the
# parameters that are arguments in their own right.
_PATTERNS = (
    ("bnt", "message", ()),
    ("bint", "message", (1,)),
    ("bNDt", "blocks", ()),
    ("bNDT", "blocks", ()),
    ("bNNT", "blocks", ()),
    ("bbnt", "operand", ()),
    ("bbNt", "operand", (2,)),
    ("bbt", "element", ()),
    ("bbbt", "element", ()),
    ("bn", "bytes", ()),
    ("b", "bytes", ()),
)


def _buffer_arguments(rest: list[Parameter]) -> tuple[list[Argument], int]:
    shapes = "".join(map(_shape, rest))
    pattern, form, separate = next(row for row in _PATTERNS if shapes.startswith(row[0]))
    taken = rest[: len(pattern)]
    shared = [p for i, p in enumerate(taken) if pattern[i] != "b" and i not in separate]
    arguments = [
        Argument(p.name.removesuffix("_addr"), form, (p, *shared))
        for p in taken[: pattern.count("b")]
    ]
    for i in separate:
        arguments.append(
            Argument(taken[i].name, "counts" if taken[i].is_array else "value", (taken[i],))
        )
    return arguments, len(pattern)


def _is_implied(parameter: Parameter, parameters: list[Parameter]) -> bool:
    return parameter.kind.name in _NOT_IN_PYTHON or any(
        p.length == parameter.name and p.is_array and p.is_input for p in parameters
    )


def group(parameters: list[Parameter]) -> list[Argument]:
    """The inputs, in C's order. A status counts as one, since the caller provides the object."""
    arguments = []
    position = 0
    while position < len(parameters):
        rest = parameters[position:]
        first, used = rest[0], 1
        if first.kind.name == "buffer":
            found, used = _buffer_arguments(rest)
            arguments += found
        elif "".join(map(_shape, rest[:3])) == "nnt" and first.kind.name == "aint":
            arguments.append(Argument("target", "target", tuple(rest[:3])))
            used = 3
        elif (first.is_input or first.kind.name == "status") and not _is_implied(first, parameters):
            arguments.append(Argument(first.name, "value", (first,)))
        position += used
    return arguments
