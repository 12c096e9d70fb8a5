"""Java, against Open MPI's. No package ships its jar, so its times are stated."""

from driver.table import Contestant, Row, Table
from driver.workshop import BENCHMARKS, Unavailable, Workshop, run_step

# Each row's settings, and the nanoseconds that Open MPI 4.1.4 took for it on two Zen 5 cores.
STATED = {
    "put, 8 B": ("call=put", 651),
    "get, 8 B": ("call=get", 1030),
    "fetch-and-op": ("call=fetch_and_op,type=int64", 442),
}


def command(workshop: Workshop, main_class: str) -> list[str]:
    prefix = workshop.transom.prefix
    jar = prefix / "share" / "java" / "mpi.jar"
    if not jar.exists():
        raise Unavailable(f"{jar} was not built")
    classes = workshop.scratch / "java"
    run_step(prefix / "bin" / "mpijavac", "-d", classes, *(BENCHMARKS / "java").glob("*.java"))
    return ["java", "-cp", f"{classes}:{jar}", main_class]


def contestants(workshop: Workshop, main_class: str = "OneSided") -> list[Contestant]:
    transom = workshop.transom
    c = [str(workshop.c_benchmark(transom))]
    return [
        Contestant("Transom, Java", "ours", transom, {"java": command(workshop, main_class)}),
        Contestant("Transom, C", "reference", transom, {"java": c}),
    ]


def sweep_contestants(workshop: Workshop) -> list[Contestant]:
    return contestants(workshop, "Sweep")


TABLES = [
    Table(
        "java",
        "Java: a window on MPI.newLongBuffer, against Open MPI 4.1.4",
        [
            Row(label, f"rma,window=allocate,{word}", 10, "java", stated_ns=nanoseconds)
            for label, (word, nanoseconds) in STATED.items()
        ],
        contestants,
    )
]
