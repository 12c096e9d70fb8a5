"""Reads ``methods.txt``, which says what Java calls each function. Its head gives the syntax."""

import re
from dataclasses import dataclass, field, replace
from pathlib import Path

from ..model import Api, Function

_TABLE = Path(__file__).with_name("methods.txt")
_FLAGS = frozenset({"static", "internal", "ends_epoch", "computes"})


@dataclass(frozen=True)
class Method:
    owner: str
    name: str
    function: Function
    flags: frozenset[str] = frozenset()
    values: dict[str, str] = field(default_factory=dict)
    """The parameters that the caller does not pass, and the expression of each."""
    sizes: dict[str, str] = field(default_factory=dict)
    written_if: dict[str, str] = field(default_factory=dict)
    result: tuple[str, str] | None = None
    """A type and an expression."""
    beforehand: str = ""
    afterwards: str = ""
    note: str = ""


def camel_case(name: str) -> str:
    first, *rest = name.split("_")
    return first + "".join(word.capitalize() for word in rest)


def _with_clause(method: Method, clause: str) -> Method:
    if clause in _FLAGS:
        return replace(method, flags=method.flags | {clause})
    if clause.startswith(">"):
        return replace(method, note=clause[1:].strip())
    if clause.startswith("first "):
        return replace(method, beforehand=clause.removeprefix("first "))
    if clause.startswith("then "):
        return replace(method, afterwards=clause.removeprefix("then "))
    if match := re.fullmatch(r"return (\S+): (.+)", clause):
        return replace(method, result=(match[1], match[2]))
    match = re.fullmatch(r"(\w+) (=|\*|written if) (.+)", clause)
    if not match or all(p.name != match[1] for p in method.function.parameters):
        raise ValueError(f"{method.owner}.{method.name}: cannot apply the clause '{clause}'")
    entry = {match[1]: match[3]}
    if match[2] == "=":
        return replace(method, values=method.values | entry)
    if match[2] == "*":
        return replace(method, sizes=method.sizes | entry)
    return replace(method, written_if=method.written_if | entry)


def _extension(function: Function) -> Method:
    """An extension on windows needs no line in the table."""
    stem = function.name.removeprefix("MPIX_").removeprefix("Win_").lower()
    if any(p.kind.name == "request" for p in function.parameters):
        stem = re.sub("^r", "r_", stem)
    return Method("Win", camel_case(stem), function)


def load_methods(api: Api) -> list[Method]:
    functions = {function.name: function for function in api.functions}
    text = re.sub(r"(?m)^#.*\n", "", _TABLE.read_text(encoding="utf-8"))
    methods: list[Method] = []
    owners: list[str] = []
    stated: list[Method] = []
    for entry in filter(None, re.sub(r"\n +", "; ", text).splitlines()):
        if entry.startswith("["):
            owners = entry.strip("[]").split()
            continue
        head, *clauses = entry.split("; ")
        if head == "+":
            group = stated
        else:
            names, c_names = (part.split() for part in head.split(" = "))
            group = [
                Method(owner, name, functions[f"MPI_{c_name}"])
                for owner in owners
                for name, c_name in zip(names, c_names, strict=True)
            ]
        for clause in clauses:
            group = [_with_clause(m, clause.replace("$", m.owner)) for m in group]
        if head != "+":
            stated = group
        methods += group
    return methods + [
        _extension(function)
        for function in api.functions
        if function.name.startswith("MPIX_")
        and "c_only" not in function.flags
        and any(p.kind.name == "win" for p in function.parameters)
    ]
