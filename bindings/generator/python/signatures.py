"""Which C parameters the caller gives, and by which of Python's arguments."""

import re

from ..model import Function, Layout, Parameter
from .call import Call, Given
from .expressions import python_expression
from .table import Keyword, Table

_NOT_IN_PYTHON = ("argc", "argv", "varargs", "string_length")


def is_whole_target(function: Function, parameter: Parameter) -> bool:
    """Whether it is a displacement that stands for the target's count and datatype too."""
    target = function.target
    return bool(target and target.count and parameter == target.displacement)


def _is_given(function: Function, parameter: Parameter) -> bool:
    """A status is, even as an output, since the caller provides the object."""
    if buffer := function.buffer(parameter):
        is_scattered = buffer.layout is Layout.PACKED and parameter == buffer.count
        return parameter == buffer.parameter or is_scattered
    if function.target and parameter in (function.target.count, function.target.datatype):
        return False
    is_implied = (
        parameter.kind.name in _NOT_IN_PYTHON
        or (parameter.callback and function.of_kind("extra_state"))
        or any(
            p.length == parameter.name and p.is_array and p.is_input for p in function.parameters
        )
    )
    return not is_implied and (parameter.is_input or parameter.kind.name == "status")


def _name(table: Table, function: Function, parameter: Parameter) -> str:
    if is_whole_target(function, parameter):
        return "target"
    name = parameter.name.removeprefix("array_of_").removesuffix("_addr")
    return table.names.get(name, name)


def _with_defaults(table: Table, call: Call, names: list[str]) -> list[Keyword]:
    """Only the last arguments can have defaults, and the value that a setter sets has none."""
    defaults: dict[str, str | None] = {}
    for run in reversed(table.defaults):
        wanted = [keyword.name for keyword in run]
        if any(names[i : i + len(run)] == wanted for i in range(len(names))):
            defaults |= {keyword.name: keyword.default for keyword in run}
    last_required = [i for i, name in enumerate(names) if name not in defaults][-1:]
    required = max(last_required, default=0 if call.entry.name.startswith("Set_") else -1) + 1
    return [
        Keyword(name, defaults[name] if i >= required else None) for i, name in enumerate(names)
    ]


def bind_arguments(table: Table, call: Call) -> list[Given]:
    """Matches by name, gives ``self`` the first handle left over, and matches the rest in order."""
    function, entry = call.function, call.entry
    free = {_name(table, function, p): p for p in function.parameters if _is_given(function, p)}
    order = list(free.values())
    computed = {name: free.pop(name) for name in entry.computed}
    mine = [n for n, p in free.items() if p.kind.name == call.owner.kind and not p.is_array]
    mine = [name for name in mine if free[name].is_input]
    if entry.keywords is None:
        call.keywords = _with_defaults(table, call, [n for n in free if n not in mine[:1]])
    else:
        call.keywords = list(entry.keywords)
    consumed = re.findall(r"\w+", " ".join(entry.computed.values()))
    keywords = [k for k in call.keywords if k.name in free or k.name not in consumed]
    given = {}
    if len(free) == len(keywords) + 1 and mine:
        own = free.pop(mine[0])
        given[own] = Given(own, Keyword("self"), "self")
    call.has_self = bool(given) or "self" in consumed
    if len(free) != len(keywords):
        raise ValueError(
            f"methods.txt: {entry.name} lacks arguments of {function.name}, or has more"
        )
    unnamed = iter([p for name, p in free.items() if name not in (k.name for k in keywords)])
    for keyword in keywords:
        parameter = free.get(keyword.name) or next(unnamed)
        given[parameter] = Given(parameter, keyword, f"{keyword.name}_given")
    for name, parameter in computed.items():
        expression = python_expression(entry.computed[name], call.keywords)
        call.before.append(f"const py::object {name}_computed = {expression};")
        given[parameter] = Given(parameter, Keyword(name), f"{name}_computed")
    return [given[parameter] for parameter in order]
