"""Java, beside Transom's own C. No package ships Open MPI's jar, so its times are stated."""

from driver.table import Contestant, Row, Table
from driver.workshop import BENCHMARKS, Unavailable, Workshop, run_step


def contestants(workshop: Workshop) -> list[Contestant]:
    transom = workshop.transom
    jar = transom.prefix / "share" / "java" / "mpi.jar"
    if not jar.exists():
        raise Unavailable(f"{jar} was not built")
    classes = workshop.scratch / "java"
    run_step(transom.prefix / "bin" / "mpijavac", "-d", classes, BENCHMARKS / "java/OneSided.java")
    java = ["java", "-cp", f"{classes}:{jar}", "OneSided"]
    c = [str(workshop.c_benchmark(transom))]
    return [
        Contestant("Transom, Java", "ours", transom, {"java": java}),
        Contestant("Transom, C", "reference", transom, {"java": c}),
    ]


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
