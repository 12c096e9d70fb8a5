"""What the profiler adds to a small operation: the difference should stay under 10 ns."""

from driver.table import Contestant, Row, Table
from driver.workshop import Workshop

CALLS = {
    "put, 8 B": "call=put",
    "put, 8 B, one flush per 64": "call=put,batch=64",
    "fetch-and-op": "call=fetch_and_op,type=int64",
    "lock, put, unlock": "call=put,sync=lock",
}


def contestants(workshop: Workshop) -> list[Contestant]:
    transom = workshop.transom
    programs = {"c": [str(workshop.c_benchmark(transom))]}
    preload = {"LD_PRELOAD": str(transom.prefix / "lib" / "libtransom_profiler.so")}
    return [
        Contestant("Profiled", "ours", transom, programs, preload),
        Contestant("Not profiled", "reference", transom, programs),
    ]


ROWS = [Row(label, f"rma,window=allocate,{word}") for label, word in CALLS.items()]
TABLES = [Table("profiler", "Small operations with and without the profiler", ROWS, contestants)]
