"""Reads ``methods.txt``, which has Java's names and defaults. Its head gives the syntax."""

import re
from dataclasses import dataclass, field, replace
from pathlib import Path

from ..model import Api, Function
from .spelling import c_prefix

_TABLE = Path(__file__).with_name("methods.txt")
_FLAGS = frozenset({"static", "internal", "unchecked", "in_elements"})


@dataclass(frozen=True)
class Method:
    owner: str
    name: str
    function: Function
    flags: frozenset[str] = frozenset()
    defaults: dict[str, str] = field(default_factory=dict)
    """The parameters that the caller does not pass, and the expression of each."""
    result_class: str = ""
    getters: dict[str, str] = field(default_factory=dict)
    gives: str = ""
    note: str = ""
    shorter_forms: tuple["Method", ...] = ()
    """Overloads that add to its defaults."""


@dataclass(frozen=True)
class Declaration:
    """A class that has no source file."""

    base: str
    summary: str


@dataclass(frozen=True)
class Field:
    """A predefined handle."""

    name: str
    c_name: str
    clauses: list[str]
    summary: str


@dataclass
class Table:
    methods: list[Method] = field(default_factory=list)
    declarations: dict[str, Declaration] = field(default_factory=dict)
    fields: list[Field] = field(default_factory=list)
    by_hand: set[str] = field(default_factory=set)
    excluded: dict[str, str] = field(default_factory=dict)


def _for_owner(text: str, owner: str) -> str:
    """``$`` is the class, but next to an underscore it is the class's prefix in C."""
    prefix = c_prefix(owner)
    text = text.replace("_$_", f"_{prefix.upper()}_").replace("$_", f"{prefix.lower()}_")
    return text.replace("$", owner)


def _with_clause(method: Method, clause: str) -> Method:
    clause = _for_owner(clause, method.owner)
    word, _, rest = clause.partition(" ")
    if clause in _FLAGS:
        return replace(method, flags=method.flags | {clause})
    if word == ">":
        return replace(method, note=f"{method.note} {rest}".strip())
    if word == "->":
        return replace(method, result_class=rest)
    if word == "gives":
        return replace(method, gives=rest)
    if word.endswith(":"):
        return replace(method, getters=method.getters | {word[:-1]: rest})
    if rest.startswith("= ") and any(p.name == word for p in method.function.parameters):
        return replace(method, defaults=method.defaults | {word: rest[2:]})
    raise ValueError(f"{method.owner}.{method.name}: cannot apply the clause '{clause}'")


def _with_clauses(method: Method, clauses: list[str]) -> Method:
    for clause in clauses:
        method = _with_clause(method, clause)
    return method


def _methods(functions: dict[str, Function], owners: list[str], head: str) -> list[Method]:
    names, c_names = (part.split() for part in head.split(" = "))
    return [
        Method(owner, name, functions[f"MPI_{c_name.replace('$', c_prefix(owner))}"])
        for owner in owners
        for name, c_name in zip(names, c_names, strict=True)
    ]


def load_table(api: Api) -> Table:
    functions = {function.name: function for function in api.functions}
    text = re.sub(r"(?m)^#.*\n", "", _TABLE.read_text(encoding="utf-8"))
    table = Table()
    section: list[str] = []
    last_entry = 0
    for entry in filter(None, re.sub(r"\n +", "; ", text).splitlines()):
        head, *clauses = entry.split("; ")
        if match := re.fullmatch(r"\[([\w ]+)(?:: (\w+))?\] ?(.*)", entry):
            section = match[1].split()
            if match[2]:
                table.declarations[match[1]] = Declaration(match[2], match[3])
        elif section == ["by_hand"]:
            table.by_hand |= {f"MPI_{name}" for name in entry.split()}
        elif section == ["excluded"]:
            names, _, reason = entry.partition(":")
            table.excluded |= {f"MPI_{name}": reason.strip() for name in names.split()}
        elif section == ["constants"]:
            name, c_name = head.split()[0], head.split()[-1]
            table.fields.append(Field(name, f"MPI_{c_name}", clauses[:-1], clauses[-1][2:]))
        elif head == "+":
            table.methods[last_entry:] = [
                replace(m, shorter_forms=(*m.shorter_forms, _with_clauses(m, clauses)))
                for m in table.methods[last_entry:]
            ]
        else:
            last_entry = len(table.methods)
            table.methods += [_with_clauses(m, clauses) for m in _methods(functions, section, head)]
    return table
