"""A measured table as Markdown."""

import statistics
from collections.abc import Sequence

from driver.launch import Outcome
from driver.results import MeasuredRow, MeasuredTable


def figure(value: float) -> str:
    """Three significant digits, and no exponent."""
    rounded = float(f"{value:.3g}")
    return f"{rounded:,.0f}" if rounded >= 100 else f"{rounded:.3g}"


def cell(outcome: Outcome | None) -> str:
    return "" if outcome is None else outcome if isinstance(outcome, str) else figure(outcome)


def goal_of(row: MeasuredRow) -> str:
    if row.limit_ns is not None:
        return f"under {figure(row.limit_ns)} ns"
    return cell(row.goal)


def grid(lines: list[list[str]]) -> str:
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def render(table: MeasuredTable) -> str:
    lines = [
        ["Nanoseconds", *table.roles, "Ratio", "Goal", "Met"],
        ["---", *["---:"] * (len(table.roles) + 2), "---"],
    ]
    for row in table.rows:
        times = (cell(row.median(name)) for name in table.roles)
        verdict = {True: "yes", False: "**no**", None: ""}[table.meets_goal(row)]
        lines.append([row.label, *times, cell(table.ratio(row)), goal_of(row), verdict])
    return f"### {table.title}\n\n" + grid(lines)


def summarise(tables: Sequence[MeasuredTable]) -> str:
    """A line for each table."""
    lines = [
        ["Table", "Rows", "Met", "Lowest ratio", "Median", "Highest"],
        ["---", *["---:"] * 5],
    ]
    for table in tables:
        ratios = sorted(filter(None, map(table.ratio, table.rows)))
        spread: Sequence[float | None] = (
            [ratios[0], statistics.median(ratios), ratios[-1]] if ratios else [None] * 3
        )
        met = sum(table.meets_goal(row) is True for row in table.rows)
        lines.append([table.title, str(len(table.rows)), str(met), *map(cell, spread)])
    return grid(lines)
