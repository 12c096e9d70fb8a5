"""Reads the tables in ``bindings/foreign``."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from ..model import Function, Parameter

FOLDER = Path(__file__).parents[2] / "foreign"

Rows = dict[str, list[list[str]]]


def read_rows(path: Path) -> Rows:
    """The words of each line, by the line's first word."""
    rows: Rows = defaultdict(list)
    for line in path.read_text(encoding="utf-8").splitlines():
        if words := line.partition("#")[0].split():
            rows[words[0]].append(words[1:])
    return rows


@dataclass(frozen=True)
class Abi:
    name: str
    rows: Rows

    def words(self, keyword: str) -> list[str]:
        return [word for row in self.rows.get(keyword, []) for word in row]

    def assignments(self, keyword: str) -> dict[str, str]:
        return dict(word.split("=") for word in self.words(keyword))

    @property
    def has_objects(self) -> bool:
        """Whether a predefined handle is the address of an exported object."""
        return "object_size" in self.rows


def load_abis() -> list[Abi]:
    return [Abi(path.parent.name, read_rows(path)) for path in sorted(FOLDER.glob("*/facts.txt"))]


RULES = read_rows(FOLDER / "parameters.txt")


def rule_for(function: Function, parameter: Parameter, *keywords: str) -> str | None:
    """The first word of the row that lists this parameter."""
    names = {parameter.name, f"{function.name}.{parameter.name}"}
    rows = (row for keyword in keywords for row in RULES[keyword])
    return next((row[0] for row in rows if names & set(row[1:])), None)
