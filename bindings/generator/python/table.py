"""Reads ``methods.txt``, and gives every function that it leaves out a class and a name."""

import re
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from pathlib import Path

from ..coverage import receiver, require_complete, unbound
from ..model import Api, Function
from .extensions import hand_written

_TABLE = Path(__file__).with_name("methods.txt")
_HEADING = re.compile(r"\[([\w ]*)(?:: (\w+))?\] ?(.*)")
_METHOD = re.compile(
    r"(?P<name>\w+)(?:\((?P<keywords>[^()]*)\))?(?: -> (?P<result>\w+))?(?: = (?P<function>\w+))?"
    r'(?: where (?P<computed>[^"]+?))?(?: "(?P<summary>.+)")?'
)
_WRAPPER = re.compile(r'(\w+)\(([^()]*)\) -> (.+?) := ([^"]+) "(.+)"')
_ALIASES = re.compile(r"\w+=\w+(, \w+=\w+)*")
_PROPERTY = re.compile(r'@(\w+)(?: ([^@:]+?)(?:: ([^"]+))? "(.+)")?')
# Words that mpi4py puts in front of a function's name.
_VERBS = ("", "get_", "create_", "is_")


@dataclass(frozen=True)
class Keyword:
    """One argument as Python spells it."""

    name: str
    default: str | None = None
    annotation: str | None = None
    """Needed only where it is not that of a C parameter."""


@dataclass(frozen=True)
class Entry:
    name: str
    function: Function | None
    """None for a wrapper, which has an expression instead."""
    keywords: tuple[Keyword, ...] | None = None
    """None means those of C, with the table's names and defaults."""
    result: str | None = None
    computed: dict[str, str] = field(default_factory=dict)
    """Expressions for the arguments that the caller does not give as they are."""
    summary: str | None = None
    expression: str | None = None

    @property
    def is_variant(self) -> bool:
        """Whether it is a further method of its function, which still needs its usual one."""
        function = self.function
        return not function or (self.name[0].islower() and "c_only" not in function.flags)


@dataclass(frozen=True)
class Property:
    name: str
    expression: str | None
    """None means the methods of its own name."""
    annotation: str | None
    """Needed only if the expression is not of a generated method."""
    summary: str | None

    @property
    def getters(self) -> list[str]:
        name = self.name
        return [name.capitalize()] if name.startswith("is_") else [f"Get_{name}", f"Is_{name}"]


@dataclass
class Class:
    name: str
    """Empty for the module's functions."""
    parent: "Class | None" = None
    summary: str = ""
    entries: list[Entry] = field(default_factory=list)
    properties: list[Property] = field(default_factory=list)
    aliases: dict[str, str] = field(default_factory=dict)
    """Further names of its methods, or of the module's constants."""

    @property
    def kind(self) -> str:
        """The kind of parameter that ``self`` is."""
        return self.parent.kind if self.parent else self.name.lower()

    @property
    def prefixes(self) -> list[str]:
        """What the names of its C functions may start with."""
        own = "type_" if self.name == "Datatype" else f"{self.name.lower()}_"
        return [own, *(self.parent.prefixes if self.parent else [""])]


@dataclass
class Table:
    classes: dict[str, Class] = field(default_factory=dict)
    names: dict[str, str] = field(default_factory=dict)
    defaults: list[tuple[Keyword, ...]] = field(default_factory=list)
    """Each holds where its arguments follow each other."""
    excluded: dict[str, str] = field(default_factory=dict)
    addresses: dict[str, str] = field(default_factory=dict)
    """The summary of each special address's class."""


def _keywords(text: str) -> tuple[Keyword, ...]:
    keywords = []
    for item in filter(None, text.split(", ")):
        declaration, _, default = item.partition("=")
        name, _, annotation = declaration.partition(": ")
        keywords.append(Keyword(name, default or None, annotation or None))
    return tuple(keywords)


def _find(functions: dict[str, Function], owner: Class, name: str) -> Function:
    stem = name.lstrip("_").lower()
    candidates = [stem] + [
        f"{library}{prefix}{stem.removeprefix(verb)}"
        for verb in _VERBS
        for prefix in owner.prefixes
        for library in ("mpi_", "mpix_")
    ]
    for candidate in candidates:
        if candidate in functions:
            return functions[candidate]
    raise ValueError(f"{_TABLE.name}: no function matches {owner.name}.{name}")


def _entry(line: str, owner: Class, functions: dict[str, Function]) -> Entry:
    match = _METHOD.fullmatch(line)
    if not match:
        raise ValueError(f"{_TABLE.name}: cannot read {line!r}")
    computed = [item.split("=", 1) for item in (match["computed"] or "").split("; ") if item]
    return Entry(
        match["name"],
        _find(functions, owner, match["function"] or match["name"]),
        None if match["keywords"] is None else _keywords(match["keywords"]),
        match["result"],
        dict(computed),
        match["summary"],
    )


def _add_methods(line: str, owner: Class, functions: dict[str, Function]) -> None:
    if _ALIASES.fullmatch(line):
        owner.aliases |= {alias.name: str(alias.default) for alias in _keywords(line)}
    elif wrapper := _WRAPPER.fullmatch(line):
        name, keywords, result, expression, summary = wrapper.groups()
        owner.entries.append(
            Entry(name, None, _keywords(keywords), result, summary=summary, expression=expression)
        )
    elif line.endswith("*"):
        chosen = (f for f in functions.values() if fnmatchcase(f.name, f"MPI_{line}"))
        owner.entries += [Entry(f.name.removeprefix("MPI_"), f) for f in chosen]
    else:
        owner.entries.append(_entry(line, owner, functions))


def _add_properties(line: str, owner: Class, functions: dict[str, Function]) -> None:
    """One without an expression brings its getter, as ``@size`` does ``Get_size``."""
    for match in _PROPERTY.finditer(line):
        owner.properties.append(wanted := Property(*match.groups()))
        if not wanted.expression and not any(e.name in wanted.getters for e in owner.entries):
            owner.entries.append(_entry(wanted.getters[0], owner, functions))


def _default_class(table: Table, function: Function) -> Class:
    """That of the function's first word, or else of its handle."""
    first_word = function.name.split("_")[1].lower()
    roots = [owner for owner in table.classes.values() if not owner.parent]
    handles = [p for p in function.of_kind("request", "status") if p.is_input]
    kind = (handle := receiver(function) or next(iter(handles), None)) and handle.kind.name
    named = [owner for owner in table.classes.values() if owner.prefixes[0] == f"{first_word}_"]
    return next(iter(named + [owner for owner in roots if owner.kind == kind]), table.classes[""])


def _bind_the_rest(api: Api, table: Table) -> None:
    def bound() -> dict[str, Class]:
        owners = table.classes.values()
        usual = [(e.function, o) for o in owners for e in o.entries if not e.is_variant]
        return {function.name: owner for function, owner in usual if function}

    listed, wrapped = bound(), hand_written()
    wrapped |= {(o.name, e.name) for o in table.classes.values() for e in o.entries if e.expression}
    for function in unbound(api, listed, table.excluded):
        owner = listed.get(function.derived_from or "") or _default_class(table, function)
        name = function.name.split("_", 1)[1].lower().removeprefix(owner.prefixes[0])
        is_wrapped = (owner.name, name.capitalize()) in wrapped
        owner.entries.append(Entry(f"_{name}" if is_wrapped else name.capitalize(), function))
    require_complete(api, "Python", bound(), table.excluded)


def read_table(api: Api) -> Table:
    functions = {function.name.lower(): function for function in api.functions}
    table, section = Table(), [""]
    for line in _TABLE.read_text(encoding="utf-8").splitlines():
        if not line or line.startswith("#"):
            continue
        if heading := _HEADING.fullmatch(line):
            section = heading[1].split(" ")
            if not heading[1].islower() and len(section) == 1:
                parent = table.classes[heading[2]] if heading[2] else None
                table.classes[heading[1]] = Class(heading[1], parent, heading[3])
        elif section == ["names"]:
            table.names |= {k.name: str(k.default) for k in _keywords(line)}
        elif section == ["defaults"]:
            table.defaults.append(_keywords(line))
        elif section == ["addresses"]:
            name, _, summary = line.partition(": ")
            table.addresses[name] = summary
        elif section == ["excluded"]:
            patterns, _, reason = line.partition(": ")
            for pattern in patterns.split(", "):
                names = [f.name for f in api.functions if fnmatchcase(f.name, pattern)]
                table.excluded |= dict.fromkeys(names or [pattern], reason)
        elif line.startswith("@"):
            for owner in (table.classes[name] for name in section):
                _add_properties(line, owner, functions)
        else:
            for owner in (table.classes[name] for name in section):
                _add_methods(line, owner, functions)
    # A function that is not implemented yet still has its method, which raises its error.
    implemented = [replace(f, flags=f.flags - {"unsupported"}) for f in api.functions]
    _bind_the_rest(replace(api, functions=tuple(implemented)), table)
    return table
