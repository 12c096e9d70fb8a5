"""Small operations on the program's own memory, in the conditions of real programs."""

import sys
from collections.abc import Callable
from dataclasses import replace

from driver.table import Contestant, Row, Table, c_contestants
from driver.workshop import Unavailable, Workshop

from tables import java, python

OPERATIONS = {
    "put, 8 B": "call=put",
    "get, 8 B": "call=get",
    "fetch-and-op": "call=fetch_and_op,type=int64",
    "lock, put, unlock": "call=put,sync=lock",
}
# Each is a Row.program.
CONDITIONS = {
    "openmp": "OpenMP workers",
    "timer": "a timer thread",
    "python": "Python with a thread and a pool",
    "java": "a JVM",
    "pmix": "a PMIx launcher",
    "second_host": "a second host",
}
# An OpenMP step may take milliseconds of the warm-up.
SETTINGS = {"openmp": ",warm_up=4", "second_host": ",timed_ranks=2"}
Commands = dict[str, list[str]]  # For each MPI's key.


def python_commands(workshop: Workshop) -> Commands:
    return {
        contestant.mpi.key: [
            "env",
            *(f"{name}={value}" for name, value in contestant.environment.items()),
            *contestant.programs["python"],
            "--idle-helpers",
        ]
        for contestant in python.contestants(workshop)
        if contestant.role != "reference"
    }


def java_commands(workshop: Workshop) -> Commands:
    return {workshop.transom.key: java.command(workshop, "OneSided")}


def openmp_commands(workshop: Workshop) -> Commands:
    mpis = [workshop.transom, *workshop.peers()]
    return {mpi.key: [str(workshop.c_benchmark(mpi, openmp=True))] for mpi in mpis}


def if_available(commands: Callable[[Workshop], Commands], workshop: Workshop) -> Commands:
    try:
        return commands(workshop)
    except Unavailable as reason:
        print(f"Skipping a condition: {reason}", file=sys.stderr)
        return {}


def contestants(workshop: Workshop) -> list[Contestant]:
    """A peer has its own launcher and the pair alone, since that is no slower for it."""
    optional = {
        "openmp": if_available(openmp_commands, workshop),
        "python": if_available(python_commands, workshop),
        "java": if_available(java_commands, workshop),
    }
    mpiexec = str(workshop.transom.prefix / "bin" / "mpiexec")
    launchers = {"second_host": [mpiexec, "--virtual-hosts", "2", "-n", "3"]}
    for openmpi in workshop.peers("openmpi"):
        launchers["pmix"] = [str(openmpi.prefix / "bin" / "prterun"), "-n", "2"]
    result = []
    for contestant in c_contestants(workshop):
        key, c = contestant.mpi.key, contestant.programs["c"]
        programs = {"timer": [*c, "--timer"], **dict.fromkeys(launchers, c)}
        programs |= {name: commands[key] for name, commands in optional.items() if key in commands}
        own_launchers = launchers if contestant.role == "ours" else {}
        result.append(replace(contestant, programs=programs, launchers=own_launchers))
    return result


ROWS = [
    Row(
        f"{title}: {label}",
        f"rma,window=create,{word}" + SETTINGS.get(program, ""),
        20,
        program,
        stated_ns=java.STATED[label][1] if program == "java" and label in java.STATED else None,
        unbound=program == "openmp",
    )
    for program, title in CONDITIONS.items()
    for label, word in OPERATIONS.items()
]
TABLES = [Table("conditions", "A created window in a real program's conditions", ROWS, contestants)]
