"""Java, beside Transom's own C. No package ships Open MPI's jar, so its times are stated."""

from driver.table import Contestant, Role, Row, Table
from driver.workshop import BENCHMARKS, Unavailable, Workshop, run_step


def command(workshop: Workshop, main_class: str) -> list[str]:
    prefix = workshop.transom.prefix
    jar = prefix / "share" / "java" / "mpi.jar"
    if not jar.exists():
        raise Unavailable(f"{jar} was not built")
    classes = workshop.scratch / "java"
    run_step(prefix / "bin" / "mpijavac", "-d", classes, *(BENCHMARKS / "java").glob("*.java"))
    return ["java", "-cp", f"{classes}:{jar}", main_class]


def contestants(
    workshop: Workshop, main_class: str = "OneSided", role_of_c: Role = "reference"
) -> list[Contestant]:
    transom = workshop.transom
    c = [str(workshop.c_benchmark(transom))]
    return [
        Contestant("Transom, Java", "ours", transom, {"java": command(workshop, main_class)}),
        Contestant("Transom, C", role_of_c, transom, {"java": c}),
    ]


def sweep_contestants(workshop: Workshop) -> list[Contestant]:
    return contestants(workshop, "Sweep", "peer")


TABLES = [
    Table(
        "java",
        "Java: a window on MPI.newLongBuffer, against Open MPI 4.1.4",
        [
            Row("put, 8 B", "rma,window=allocate,call=put", 10, "java", stated_ns=651),
            Row(
                "fetch-and-op",
                "rma,window=allocate,call=fetch_and_op,type=int64",
                10,
                "java",
                stated_ns=442,
            ),
        ],
        contestants,
    )
]
