"""A measured table as Markdown."""

from driver.launch import Outcome
from driver.results import MeasuredRow, MeasuredTable


def figure(value: float) -> str:
    """Three significant digits, and no exponent."""
    rounded = float(f"{value:.3g}")
    return f"{rounded:,.0f}" if rounded >= 100 else f"{rounded:.3g}"


def cell(outcome: Outcome | None) -> str:
    return "" if outcome is None else outcome if isinstance(outcome, str) else figure(outcome)


def goal_of(row: MeasuredRow) -> str:
    return f"under {figure(row.limit_ns)} ns" if row.limit_ns is not None else cell(row.goal)


def render(table: MeasuredTable) -> str:
    lines = [
        ["Nanoseconds", *table.roles, "Ratio", "Goal", "Met"],
        ["---", *["---:"] * (len(table.roles) + 2), "---"],
    ]
    for row in table.rows:
        times = (cell(row.median(name)) for name in table.roles)
        verdict = {True: "yes", False: "**no**", None: ""}[table.meets_goal(row)]
        lines.append([row.label, *times, cell(table.ratio(row)), goal_of(row), verdict])
    return f"### {table.title}\n\n" + "".join(f"| {' | '.join(line)} |\n" for line in lines)
