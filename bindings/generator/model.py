"""The API description as objects. ``bindings/api/README.md`` gives its syntax."""

import re
from dataclasses import dataclass
from pathlib import Path

from .kinds import KINDS, Kind

API_DIRECTORY = Path(__file__).parent.parent / "api"

FUNCTION_FLAGS = frozenset(
    {
        "anytime",
        "blocking_form",
        "c_only",
        "callback",
        "deprecated",
        "immediate_form",
        "inline",
        "knows_form",
        "no_f08",
        "no_handler",
        "persistent_form",
        "shortcut",
        "unsupported",
    }
)
PARAMETER_FLAGS = frozenset(
    {
        "as_handle",
        "async",
        "by_reference",
        "c_only",
        "conditional",
        "const",
        "inout",
        "large_only",
        "null_if_empty",
        "nullable",
        "out",
        "per_destination",
        "per_source",
        "persistent",
        "started",
    }
)


@dataclass(frozen=True)
class Parameter:
    name: str
    kind: Kind
    length: str | None
    """Of an array or a string: a parameter, a constant, or ``*`` if the objects imply it."""
    callback: "Function | None"
    flags: frozenset[str]

    @property
    def is_input(self) -> bool:
        return "out" not in self.flags

    @property
    def is_output(self) -> bool:
        return bool(self.flags & {"out", "inout"})

    @property
    def is_array(self) -> bool:
        return self.length is not None and self.kind.name != "string"

    @property
    def has_large_form(self) -> bool:
        if self.callback:
            return self.callback.has_large_form
        return self.kind.large_c_type is not None


@dataclass(frozen=True)
class Function:
    name: str
    chapter: str
    summary: str
    returns: Kind
    parameters: tuple[Parameter, ...]
    flags: frozenset[str]

    @property
    def has_large_form(self) -> bool:
        return any(parameter.has_large_form for parameter in self.parameters)

    @property
    def forms(self) -> tuple[bool, ...]:
        """The values of ``large`` for which the function exists."""
        return (False, True) if self.has_large_form else (False,)

    def c_name(self, large: bool) -> str:
        return f"{self.name}_c" if large and self.has_large_form else self.name

    def parameters_of(self, large: bool) -> list[Parameter]:
        return [p for p in self.parameters if large or "large_only" not in p.flags]


@dataclass(frozen=True)
class Constant:
    name: str
    category: str
    c_type: str
    value: int


@dataclass(frozen=True)
class Api:
    functions: tuple[Function, ...]
    callbacks: tuple[Function, ...]
    constants: tuple[Constant, ...]


def _flags(words: list[str], known: frozenset[str], owner: str) -> frozenset[str]:
    if unknown := set(words) - known:
        raise ValueError(f"{owner}: unknown flags {sorted(unknown)}")
    return frozenset(words)


def _parameter(line: str, callbacks: dict[str, Function]) -> Parameter:
    name, spelling, *words = line.split()
    match = re.fullmatch(r"(\w+)(?::(\w+))?(?:\[(.+)\])?", spelling)
    if not match or match[1] not in KINDS:
        raise ValueError(f"{name}: unknown kind {spelling}")
    callback = callbacks[match[2]] if match[2] else None
    flags = _flags(words, PARAMETER_FLAGS, name)
    return Parameter(name, KINDS[match[1]], match[3], callback, flags)


def _function(chapter: str, lines: list[str], callbacks: dict[str, Function]) -> Function:
    name, *words = lines[0].split()
    returns = "error_code"
    if words[:1] == ["->"]:
        returns, words = words[1], words[2:]
    body = [line.strip() for line in lines[1:]]
    summary = " ".join(line[1:].strip() for line in body if line.startswith(">"))
    parameters = tuple(_parameter(line, callbacks) for line in body if not line.startswith(">"))
    flags = _flags(words, FUNCTION_FLAGS, name)
    return Function(name, chapter, summary, KINDS[returns], parameters, flags)


def _constants(path: Path) -> tuple[Constant, ...]:
    rows = []
    category = ""
    for line in path.read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            category = line.strip("[]")
        elif line and not line.startswith("#"):
            rows.append((category, *line.split()))
    values = {name: value for _, name, _, value in rows}
    return tuple(
        Constant(name, category, c_type, int(values.get(value, value), 0))
        for category, name, c_type, value in rows
    )


def load(directory: Path = API_DIRECTORY) -> Api:
    entries = [
        (path.stem, entry.splitlines())
        for path in sorted(directory.glob("*.api"))
        for entry in re.split(r"\n\s*\n", path.read_text(encoding="utf-8").strip())
    ]
    callbacks = {
        lines[0].split()[0]: _function(chapter, lines, {})
        for chapter, lines in entries
        if "callback" in lines[0].split()
    }
    functions = tuple(
        _function(chapter, lines, callbacks)
        for chapter, lines in entries
        if "callback" not in lines[0].split()
    )
    return Api(functions, tuple(callbacks.values()), _constants(directory / "constants.txt"))
