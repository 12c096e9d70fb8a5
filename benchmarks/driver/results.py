"""Measured tables, as they are saved and reported."""

import json
import statistics
from dataclasses import asdict, dataclass, field
from pathlib import Path

from driver.launch import Outcome
from driver.table import Role


@dataclass
class MeasuredRow:
    label: str
    goal: float | None
    limit_ns: float | None
    outcomes: dict[str, list[Outcome]] = field(default_factory=dict)

    def median(self, contestant: str) -> Outcome | None:
        """One failure in any round is the contestant's result."""
        outcomes = self.outcomes.get(contestant, [])
        times = [outcome for outcome in outcomes if not isinstance(outcome, str)]
        failures = [outcome for outcome in outcomes if isinstance(outcome, str)]
        return failures[0] if failures else statistics.median(times) if times else None


@dataclass
class MeasuredTable:
    name: str
    title: str
    roles: dict[str, Role]
    rows: list[MeasuredRow]

    def best(self, row: MeasuredRow, role: Role) -> float | None:
        medians = (row.median(name) for name in self.roles if self.roles[name] == role)
        return min((time for time in medians if isinstance(time, int | float)), default=None)

    def ratio(self, row: MeasuredRow) -> float | None:
        ours, peer = self.best(row, "ours"), self.best(row, "peer")
        return peer / ours if ours and peer else None

    def meets_goal(self, row: MeasuredRow) -> bool | None:
        """None if there is no goal, or no peer to compare with."""
        ours, ratio = self.best(row, "ours"), self.ratio(row)
        if ours is None:
            return False
        if row.limit_ns is not None:
            return ours <= row.limit_ns
        if row.goal is None or ratio is None:
            return None
        return ratio >= row.goal


def save(path: Path, machine: str, tables: list[MeasuredTable]) -> None:
    content = {"machine": machine, "tables": [asdict(table) for table in tables]}
    path.write_text(json.dumps(content) + "\n")


def load(paths: list[Path]) -> tuple[str, list[MeasuredTable]]:
    """A row of a later file replaces the same row of an earlier one."""
    machine = ""
    tables: dict[str, MeasuredTable] = {}
    for path in paths:
        content = json.loads(path.read_text())
        machine = content["machine"]
        for saved in content["tables"]:
            empty = MeasuredTable(saved["name"], saved["title"], {}, [])
            table = tables.setdefault(empty.name, empty)
            table.roles |= saved["roles"]
            rows = [*table.rows, *(MeasuredRow(**row) for row in saved["rows"])]
            table.rows = list({row.label: row for row in rows}.values())
    return machine, list(tables.values())
