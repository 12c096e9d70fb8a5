"""Reads ``methods.txt``, and pairs each of its lines with a function of the description."""

import re
from dataclasses import dataclass, field, replace
from pathlib import Path

from ..model import Api, Function

_TABLE = Path(__file__).with_name("methods.txt")
_METHOD = re.compile(r"(\w+)\((.*)\)(?: -> (\w+))?(?: = (\w+))?((?: +\w+)*)")
_KEYWORD = re.compile(r"(\w+)(?:: ([\w ]+))?(?:=(.+))?")
_FLAGS = frozenset({"brief", "completes", "forms", "frees", "optional", "quick"})


@dataclass(frozen=True)
class Keyword:
    """One argument as Python spells it."""

    name: str
    default: str | None = None
    roles: tuple[str, ...] = ()


@dataclass(frozen=True)
class Entry:
    name: str
    function: Function
    keywords: tuple[Keyword, ...] | None
    """None for an extension without a line in the table."""
    result: str | None = None
    flags: frozenset[str] = frozenset()


@dataclass
class Class:
    name: str
    """Empty for the module's functions."""
    parent: "Class | None"
    entries: list[Entry] = field(default_factory=list)
    properties: dict[str, list[str]] = field(default_factory=dict)

    @property
    def kind(self) -> str:
        """The kind of parameter that ``self`` is."""
        return self.parent.kind if self.parent else self.name.lower()

    @property
    def prefixes(self) -> list[str]:
        """What the names of its C functions may start with."""
        own = "type_" if self.name == "Datatype" else f"{self.name.lower()}_"
        return [own, *(self.parent.prefixes if self.parent else [""])]


def _keyword(text: str) -> Keyword:
    match = _KEYWORD.fullmatch(text)
    if not match:
        raise ValueError(f"{_TABLE.name}: cannot read the argument {text!r}")
    return Keyword(match[1], match[3], tuple((match[2] or "").split()))


def _find(functions: dict[str, Function], owner: Class, name: str) -> Function | None:
    stem = name.lstrip("_").lower()
    candidates = (f"{p}{prefix}{stem}" for p in ("mpi_", "mpix_") for prefix in owner.prefixes)
    return next((functions[c] for c in candidates if c in functions), None)


def _other_forms(entry: Entry, owner: Class, functions: dict[str, Function]) -> list[Entry]:
    stem = entry.name.lower()
    names = [f"R{stem}"] if owner.kind == "win" else [f"I{stem}", f"{entry.name}_init"]
    forms = []
    for name in names:
        if function := _find(functions, owner, name):
            keywords = [k for k in entry.keywords or () if k.name != "status"]
            if any(p.kind.name == "info" for p in function.parameters):
                keywords.append(Keyword("info", "INFO_NULL"))
            flags = entry.flags if owner.kind == "win" else entry.flags | {"brief"}
            forms.append(
                replace(entry, name=name, function=function, keywords=tuple(keywords), flags=flags)
            )
    return forms


def _entries(line: str, owner: Class, functions: dict[str, Function]) -> list[Entry]:
    match = _METHOD.fullmatch(line)
    if not match or not _FLAGS.issuperset(match[5].split()):
        raise ValueError(f"{_TABLE.name}: cannot read {line!r}")
    function = functions.get(match[4].lower()) if match[4] else _find(functions, owner, match[1])
    if function is None:
        raise ValueError(f"{_TABLE.name}: no function matches {line!r}")
    keywords = tuple(_keyword(text) for text in match[2].split(", ") if text)
    entry = Entry(match[1], function, keywords, match[3], frozenset(match[5].split()))
    return [entry, *(_other_forms(entry, owner, functions) if "forms" in entry.flags else [])]


def _add_extensions(api: Api, classes: dict[str, Class]) -> None:
    listed = {entry.function.name for owner in classes.values() for entry in owner.entries}
    for function in api.functions:
        if not function.name.startswith("MPIX_") or function.name in listed:
            continue
        if "c_only" in function.flags:
            continue
        kinds = {p.kind.name for p in function.parameters if p.is_input}
        owner = next((name for name in ("Win", "Comm") if name.lower() in kinds), "")
        name = function.name.removeprefix("MPIX_").removeprefix(f"{owner}_").capitalize()
        classes[owner].entries.append(Entry(name, function, None))


def read_table(api: Api) -> list[Class]:
    functions = {function.name.lower(): function for function in api.functions}
    classes: dict[str, Class] = {}
    owner = Class("", None)
    for line in _TABLE.read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            name, _, parent = line.strip("[]").partition(": ")
            owner = classes[name] = Class(name, classes[parent] if parent else None)
        elif line.startswith("@"):
            name, *accessors = line[1:].split()
            owner.properties[name] = accessors
        elif line and not line.startswith("#"):
            owner.entries += _entries(line, owner, functions)
    _add_extensions(api, classes)
    return list(classes.values())
