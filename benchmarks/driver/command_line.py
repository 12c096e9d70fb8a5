"""The options of benchmarks/run."""

import argparse
import dataclasses
import fnmatch
import importlib
import os
import platform
import re
import sys
from pathlib import Path

from driver import contest, markdown, plot, results
from driver.launch import Pace
from driver.results import MeasuredTable
from driver.table import Table
from driver.workshop import BENCHMARKS, PEERS, Unavailable, Workshop


def all_tables() -> dict[str, Table]:
    paths = sorted((BENCHMARKS / "tables").glob("[a-z]*.py"))
    modules = (importlib.import_module(f"tables.{path.stem}") for path in paths)
    return {table.name: table for module in modules for table in module.TABLES}


def pattern(text: str) -> re.Pattern[str]:
    try:
        return re.compile(text, re.IGNORECASE)
    except re.error as error:
        raise argparse.ArgumentTypeError(str(error)) from error


def words(text: str) -> list[str]:
    return [word for word in text.lower().replace(",", " ").split() if word != "none"]


def parse_options(tables: dict[str, Table]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description="Times Transom beside its peers.")
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "transom-peers"
    add = parser.add_argument
    add(
        "tables",
        nargs="*",
        metavar="TABLE",
        help=f"{', '.join(tables)}, or a pattern with * (default: all)",
    )
    add("--transom", type=Path, default=BENCHMARKS.parent / "build", help="a build or an install")
    add("--cache", type=Path, default=cache, help="where the peers go (default: %(default)s)")
    add("--peers", type=words, default=list(PEERS), help=f"some of {','.join(PEERS)}, or none")
    add("--rows", type=pattern, default="", metavar="REGEX", help="only rows whose label matches")
    add("--rounds", type=int, default=3, help="turns that each contestant takes (default: 3)")
    add("--seconds", type=float, default=0.05, help="of warm-up, and of timing, for each row")
    add("--timeout", type=float, default=10, help="seconds until a row is given up (default: 10)")
    add("--save", type=Path, metavar="JSON", help="write the results here, after each table")
    add("--load", type=Path, metavar="JSON", action="append", help="report these; run nothing")
    add("--plot", type=Path, metavar="SVG", help="draw the ratios here")
    add("--check", action="store_true", help="fail if a goal is missed")
    options = parser.parse_args()
    options.tables = [
        name for given in options.tables for name in fnmatch.filter(tables, given) or [given]
    ]
    for kind, given, known in (("table", options.tables, tables), ("peer", options.peers, PEERS)):
        for name in set(given) - set(known):
            parser.error(f"'{name}' is no {kind}: choose from {', '.join(known)}")
    if min(options.rounds, options.seconds, options.timeout) <= 0:
        parser.error("--rounds, --seconds and --timeout must be above zero")
    if not options.load and not (options.transom / "bin" / "mpiexec").exists():
        parser.error(f"{options.transom} has no bin/mpiexec: build Transom, or give --transom")
    return options


def describe_machine() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    processor = model[1] if model else platform.machine()
    return f"{processor}, {len(os.sched_getaffinity(0))} cores, Linux {platform.release()}"


def measure_tables(options: argparse.Namespace, tables: list[Table]) -> list[MeasuredTable]:
    workshop = Workshop(options.transom.resolve(), options.cache.resolve(), options.peers)
    pace = Pace(options.seconds, options.timeout + 2 * options.seconds)
    machine, measured = describe_machine(), []
    print(machine, end="\n\n")
    for table in tables:
        rows = [row for row in table.rows if options.rows.search(row.label)]
        if not rows:
            continue
        try:
            contestants = table.contestants(workshop)
        except Unavailable as reason:
            print(f"Skipping '{table.name}': {reason}", file=sys.stderr)
            continue
        ours = {name for each in contestants if each.role == "ours" for name in each.programs}
        for program in sorted({row.program for row in rows} - ours):
            print(f"Skipping the '{program}' rows of '{table.name}'", file=sys.stderr)
        chosen = dataclasses.replace(table, rows=[row for row in rows if row.program in ours])
        if not chosen.rows:
            continue
        measured.append(contest.measure(chosen, contestants, options.rounds, pace))
        print(markdown.render(measured[-1]), flush=True)
        if options.save:
            results.save(options.save, machine, measured)
    return measured


def load_tables(options: argparse.Namespace) -> list[MeasuredTable]:
    try:
        machine, tables = results.load(options.load)
    except (OSError, ValueError, KeyError, TypeError) as error:
        sys.exit(f"Cannot load the results: {error!r}")
    for table in tables:
        table.rows = [row for row in table.rows if options.rows.search(row.label)]
    names = options.tables or [table.name for table in tables]
    tables = [table for name in names for table in tables if table.name == name and table.rows]
    print(machine, end="\n\n")
    print(*map(markdown.render, tables), sep="\n")
    if options.save:
        results.save(options.save, machine, tables)
    return tables


def main() -> int:
    tables = all_tables()
    options = parse_options(tables)
    if options.load:
        measured = load_tables(options)
    else:
        measured = measure_tables(options, [tables[name] for name in options.tables or tables])
    if not measured:
        sys.exit("No row was measured")
    if len(measured) > 1:
        print(markdown.summarise(measured))
    if options.plot:
        options.plot.write_text(plot.render(measured))
    rows = [(table, row) for table in measured for row in table.rows]
    failed = any(table.best(row, "ours") is None for table, row in rows)
    missed = any(table.meets_goal(row) is False for table, row in rows)
    return int(failed or (options.check and missed))
