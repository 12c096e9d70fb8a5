"""What mpiexec --check costs the applications, whose computing counts here too."""

from dataclasses import replace

from driver.table import Contestant, Row, Table
from driver.workshop import BENCHMARKS, C_SOURCES, Workshop, run_step

from tables.applications import APPLICATIONS


def against_unchecked(workshop: Workshop, program: str) -> list[Contestant]:
    transom = workshop.transom
    return [
        Contestant("Checked", "ours", replace(transom, options=["--check"]), {"c": [program]}),
        Contestant("Not checked", "peer", transom, {"c": [str(workshop.c_benchmark(transom))]}),
    ]


def plain(workshop: Workshop) -> list[Contestant]:
    return against_unchecked(workshop, str(workshop.c_benchmark(workshop.transom)))


def instrumented(workshop: Workshop) -> list[Contestant]:
    program = workshop.scratch / "c_transom_instrumented"
    options = ("--check", "-O2", "-pthread", "-DHAS_NOTIFIED_RMA", f"-I{BENCHMARKS / 'c'}")
    run_step(workshop.transom.prefix / "bin" / "mpicc", *options, "-o", program, *C_SOURCES, "-lm")
    return against_unchecked(workshop, str(program))


def rows(slowdown: int) -> list[Row]:
    return [
        Row(f"{title}, {ranks} ranks", f"{name},pauses=count,warm_up=3", 1 / slowdown, ranks=ranks)
        for ranks in (2, 8)
        for name, title in APPLICATIONS.items()
    ]


TABLES = [
    Table("checker", "An application's step under the checker", rows(2), plain),
    Table("checker_instrumented", "The same with loads and stores checked", rows(5), instrumented),
]
