"""Splits the text of the API description into entries, lines and words."""

import re
from dataclasses import dataclass

_WORD = re.compile(r"\w+\([^()]*\)|\S+")


@dataclass(frozen=True)
class Words:
    """What a line says: ``flag``, ``key=value`` and ``key(value, value)``."""

    flags: frozenset[str]
    values: dict[str, list[str]]

    def value(self, key: str) -> str | None:
        return self.values[key][0] if key in self.values else None

    def require_known(self, flags: frozenset[str], keys: frozenset[str], owner: str) -> None:
        if unknown := (self.flags - flags) | (self.values.keys() - keys):
            raise ValueError(f"{owner}unknown flags {sorted(unknown)}")


@dataclass(frozen=True)
class Line:
    """A parameter."""

    name: str
    kind: str
    callback: str | None
    length: str | None
    shape: list[str]
    words: Words


@dataclass(frozen=True)
class Entry:
    name: str
    chapter: str
    returns: str
    summary: str
    words: Words
    lines: list[Line]


def _listed(text: str) -> list[str]:
    return [item.strip() for item in text.split(",")]


def _words(words: list[str]) -> Words:
    flags, values = set(), {}
    for word in words:
        if match := re.fullmatch(r"(\w+)(?:=(\w+)|\((.*)\))", word):
            values[match[1]] = _listed(match[2] or match[3])
        else:
            flags.add(word)
    return Words(frozenset(flags), values)


def _line(text: str, owner: str) -> Line:
    name, *words = _WORD.findall(text)
    match = words and re.fullmatch(r"(\w+)(?::(\w+))?(?:\[(.+)\]|\((.+)\))?", words[0])
    if not match:
        raise ValueError(f"{owner}: {name}: expected a kind")
    shape = _listed(match[4]) if match[4] else []
    return Line(name, match[1], match[2], match[3], shape, _words(words[1:]))


def _entry(chapter: str, text: str) -> Entry:
    head, *body = (line.strip() for line in text.splitlines())
    facts = [line[1:] for line in body if line.startswith(":")]
    name, *words = _WORD.findall(" ".join([head, *facts]))
    returns = "error_code"
    if words[:1] == ["->"]:
        returns, words = words[1], words[2:]
    summary = " ".join(line[1:].strip() for line in body if line.startswith(">"))
    lines = [_line(line, name) for line in body if line[0] not in ">:"]
    return Entry(name, chapter, returns, summary, _words(words), lines)


def entries(chapter: str, text: str) -> list[Entry]:
    return [_entry(chapter, part) for part in re.split(r"\n\s*\n", text.strip()) if part]
