"""What a table of the benchmark is made of.

A program takes the words of some rows as its arguments. For each, in order, it prints and flushes
a line `result WORD NANOSECONDS`, once it has checked the data that it moved; if they are wrong, it
fails. It should spend about $BENCHMARK_SECONDS warming up for a row, and as long timing it.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from driver.workshop import Mpi, Workshop

# A row's ratio is the best peer's time over ours. A reference is only shown.
Role = Literal["ours", "peer", "reference"]


@dataclass(frozen=True)
class Row:
    label: str
    word: str
    goal: float | None = None  # The least ratio that passes.
    program: str = "c"
    ranks: int = 2
    limit_ns: float | None = None  # A goal that is a time, not a ratio.
    stated_ns: float | None = None  # A peer's time that cannot be measured here.
    adoption_off: bool = False
    unbound: bool = False  # Its ranks start threads or processes that need cores too.
    own_job: bool = False  # No row runs before it in its processes.
    whole_job: bool = False  # The time is the launcher's, from start to exit.


@dataclass(frozen=True)
class Contestant:
    name: str
    role: Role
    mpi: Mpi
    programs: Mapping[str, Sequence[str]]  # A command for each Row.program that it can run.
    environment: Mapping[str, str] = field(default_factory=dict)
    # For some programs, what stands in for `mpiexec -n RANKS`.
    launchers: Mapping[str, Sequence[str]] = field(default_factory=dict)


def c_contestants(workshop: Workshop) -> list[Contestant]:
    """The C benchmark, on Transom and on each wanted peer."""
    contestants = []
    for mpi in [workshop.transom, *workshop.peers()]:
        program = str(workshop.c_benchmark(mpi))
        role: Role = "ours" if mpi is workshop.transom else "peer"
        programs = {"c": [program], "c_threads": [program, "--threads"]}
        contestants.append(Contestant(mpi.name, role, mpi, programs))
    return contestants


@dataclass(frozen=True)
class Table:
    name: str
    title: str
    rows: Sequence[Row]
    # Builds what it needs, and raises Unavailable to skip the table.
    contestants: Callable[[Workshop], Sequence[Contestant]] = c_contestants
    between_hosts: bool = False
