"""Measures a table: the contestants take turns, round after round."""

from collections.abc import Sequence

from driver.launch import Pace, run_rows
from driver.results import MeasuredRow, MeasuredTable
from driver.table import Contestant, Row, Table

STATED = "Stated baseline"
HOPELESS_RATIO = 10


def jobs_of(rows: Sequence[Row]) -> list[list[Row]]:
    """Rows that can share a launch."""
    jobs: dict[object, list[Row]] = {}
    for row in rows:
        alone = row.own_job or row.whole_job
        key = row if alone else (row.program, row.ranks, row.adoption_off, row.unbound)
        jobs.setdefault(key, []).append(row)
    return list(jobs.values())


def is_settled(table: MeasuredTable, row: MeasuredRow, contestant: Contestant) -> bool:
    """Another round would only cost time: it has failed, or is far from being the best peer."""
    time, best = row.median(contestant.name), table.best(row, "peer")
    if time is None or isinstance(time, str):
        return time is not None
    return contestant.role != "ours" and best is not None and time > HOPELESS_RATIO * best


def measure(
    table: Table, contestants: Sequence[Contestant], rounds: int, pace: Pace
) -> MeasuredTable:
    rows = {row: MeasuredRow(row.label, row.goal, row.limit_ns) for row in table.rows}
    roles = {contestant.name: contestant.role for contestant in contestants}
    measured = MeasuredTable(table.name, table.title, roles, list(rows.values()))
    for row in table.rows:
        if row.stated_ns is not None:
            roles[STATED] = "peer"
            rows[row].outcomes[STATED] = [row.stated_ns]
    for round_number in range(rounds):
        first = round_number % len(contestants)
        for job in jobs_of(table.rows):
            for contestant in [*contestants[first:], *contestants[:first]]:
                if job[0].program not in contestant.programs:
                    continue
                due = [row for row in job if not is_settled(measured, rows[row], contestant)]
                outcomes = run_rows(contestant, due, table.between_hosts, pace)
                for row, outcome in zip(due, outcomes, strict=True):
                    rows[row].outcomes.setdefault(contestant.name, []).append(outcome)
    return measured
