"""The headline tables: one-sided calls from C, on one host and between two."""

from collections.abc import Sequence
from dataclasses import replace

from driver.table import Contestant, Row, Table, c_contestants
from driver.workshop import Workshop

COLUMN = "layout=vector,count=1024,stride=16"
PATCH = "layout=patch,count=4096"
SCATTERED = "layout=scattered,count=1000"
HUGE = "bytes=32M,warm_up=5"


def rma_rows(window: str, rows: Sequence[tuple[str, str, float]]) -> list[Row]:
    return [Row(label, f"rma,window={window},{word}", goal) for label, word, goal in rows]


ALLOCATED = [
    ("put, 8 B", "call=put", 2),
    ("get, 8 B", "call=get", 2),
    ("put, 8 B, one flush per 64", "call=put,batch=64", 2),
    ("fetch-and-op", "call=fetch_and_op,type=int64", 2),
    ("sum of one double", "call=accumulate,count=1", 2),
    ("compare-and-swap", "call=compare_and_swap,type=int64", 2),
    ("MPI_Rget and wait", "call=rget,sync=none", 2),
    ("lock, put, unlock", "call=put,sync=lock", 2),
    ("put, 1,000 B", "call=put,bytes=1000", 1.5),
    ("get, 1,000 B", "call=get,bytes=1000", 1.5),
    ("sum of 125 doubles", "call=accumulate,count=125", 1.5),
    ("put, 64 KiB", "call=put,bytes=64K", 0.95),
    ("get, 64 KiB", "call=get,bytes=64K", 0.95),
    ("sum, 64 KiB", "call=accumulate,bytes=64K", 0.95),
    ("put, 32 MiB", "call=put,bytes=32M", 0.95),
    ("put to a column of 1,024", f"call=put,{COLUMN}", 0.95),
    ("put to a 64x64 patch", f"call=put,{PATCH}", 0.95),
    ("put to 1,000 scattered doubles", f"call=put,{SCATTERED}", 0.95),
    ("sum into a column of 1,024", f"call=accumulate,{COLUMN}", 10),
    ("sum into 1,000 scattered doubles", f"call=accumulate,{SCATTERED}", 10),
    ("put and fence", "call=put,sync=fence", 1.5),
    ("post, start, put, complete, wait", "call=put,sync=post_start", 1.5),
]
JOBS = [
    Row("8 B send and receive, round trip", "message,call=round_trip,bytes=8", 1.2),
    Row("allreduce, 8 B", "message,call=allreduce,bytes=8", 1.2),
    Row("allocate and free", "lifetime,window=allocate,bytes=4K,operations=0", 1),
    Row("fetch-and-op from two threads", "threads,window=allocate", 2, "c_threads", unbound=True),
    Row("fence, 8 ranks", "rma,window=allocate,call=none,sync=fence", 1.5, ranks=8),
    Row("start, init, finalize, 2 ranks", "nothing", 10, whole_job=True),
    Row("start, init, finalize, 16 ranks", "nothing", 10, whole_job=True, ranks=16),
]
OWN_MEMORY = [
    ("put, 8 B", "call=put", 20),
    ("get, 8 B", "call=get", 20),
    ("put, 1,000 B", "call=put,bytes=1000", 15),
    ("get, 1,000 B", "call=get,bytes=1000", 15),
    ("put, 8 B, one flush per 64", "call=put,batch=64", 20),
    ("fetch-and-op", "call=fetch_and_op,type=int64", 20),
    ("compare-and-swap", "call=compare_and_swap,type=int64", 20),
    ("sum of one double", "call=accumulate,count=1", 20),
    ("sum of 4 doubles", "call=accumulate,count=4", 15),
    ("lock, put, unlock", "call=put,sync=lock", 20),
    ("put, 64 KiB", "call=put,bytes=64K", 2),
    ("get, 64 KiB", "call=get,bytes=64K", 2),
    ("put, 1 MiB", "call=put,bytes=1M", 2),
    ("sum of 8,192 doubles", "call=accumulate,count=8192", 2),
    ("put to a column of 1,024", f"call=put,{COLUMN}", 2),
    ("sum into a column of 1,024", f"call=accumulate,{COLUMN}", 2),
    ("put, 32 MiB", f"call=put,{HUGE}", 1.5),
    ("get, 32 MiB", f"call=get,{HUGE}", 1.5),
    ("fetch-and-op, 4-byte window", "call=fetch_and_op,type=int,margin=0", 1),
    ("put, 8 B, 8-byte window", "call=put,margin=0", 1),
]
MESSAGED = [
    ("messaged: put, 8 B", "call=put", 1),
    ("messaged: get, 8 B", "call=get", 1),
    ("messaged: fetch-and-op", "call=fetch_and_op,type=int64", 1),
    ("messaged: lock, put, unlock", "call=put,sync=lock", 1),
]
BETWEEN_HOSTS = [
    ("put, 8 B, one flush per 64", "call=put,batch=64", 10),
    ("lock, put, unlock", "call=put,sync=lock", 2),
    ("put, 8 B", "call=put", 1),
    ("get, 8 B", "call=get", 1),
    ("fetch-and-op", "call=fetch_and_op,type=int64", 1),
    ("compare-and-swap", "call=compare_and_swap,type=int64", 1),
    ("put, 64 KiB", "call=put,bytes=64K", 1),
    ("put, 4 MiB", "call=put,bytes=4M", 1),
    ("put, 32 MiB", f"call=put,{HUGE}", 1),
    ("get, 4 MiB", "call=get,bytes=4M", 1),
    ("put to a column of 1,024", f"call=put,{COLUMN}", 1),
    ("get from a 64x64 patch", f"call=get,{PATCH}", 1),
    ("sum of 8,192 doubles", "call=accumulate,count=8192", 1),
    ("sum into a column of 1,024", f"call=accumulate,{COLUMN}", 1),
    ("put and fence", "call=put,sync=fence", 1),
]
ANSWERS = [
    Row(f"lock, fetch-and-op, unlock while the target {label}", word, limit_ns=100_000)
    for label, word in (
        ("computes", "busy_target,window=create"),
        ("probes every 800 µs", "busy_target,window=create,probe_us=800"),
    )
]


def own_memory_rows(window: str) -> list[Row]:
    label = "lock, fetch-and-op, unlock while the target computes"
    busy = Row(label, f"busy_target,window={window}", limit_ns=20_000)
    messaged = [*rma_rows(window, MESSAGED), replace(busy, label=f"messaged: {label}")]
    return [
        *rma_rows(window, OWN_MEMORY),
        busy,
        Row("create and free, 4 KiB", f"lifetime,window={window},bytes=4K,operations=0", 1),
        Row("create and free, 64 MiB", f"lifetime,window={window},bytes=64M,operations=0", 1),
        *(replace(row, adoption_off=True) for row in messaged),
    ]


SHORT_LIVED = [
    Row(
        f"{size} {unit}iB, {puts:,} {'put' if puts == 1 else 'puts'}",
        f"lifetime,window=create,bytes={size}{unit},operations={puts}",
        0.95,
    )
    for size, unit in ((4, "K"), (1, "M"), (64, "M"), (1, "G"))
    for puts in (1, 100, 100_000)
]


def beside_adoption_off(workshop: Workshop) -> list[Contestant]:
    ours, *peers = c_contestants(workshop)
    off = replace(ours, name="Adoption off", environment={"TRANSOM_ADOPTION": "off"})
    return [ours, replace(off, role="reference"), *peers]


FIRST_OPERATIONS = [
    Row(
        f"{call}, {label}{which}",
        f"first_operations,window=create,call={call},bytes={size}{setting}",
        1.2,
        own_job=bool(setting),
    )
    for which, setting in (("", ""), (", a job's first window", ",windows=1"))
    for label, size in (("8 B", "8"), ("1 KiB", "1K"), ("4 KiB", "4K"))
    for call in ("put", "get")
]
CONTENDED = [
    Row(f"{label}, {kind}, {ranks} ranks", f"{word},window={window}", goal, ranks=ranks)
    for ranks in (2, 8)
    for label, word, goal in (
        ("one counter", "shared_counter", 1.5),
        ("sums of one integer, 512 KiB apart", "disjoint_sums,count=1", 1.5),
        ("sums of 125 integers, 512 KiB apart", "disjoint_sums,count=125", 1.5),
    )
    for window, kind in (("allocate", "allocated"), ("create", "created"))
]
ATTACH = Row("attach and detach", "errand,window=dynamic,call=attach", 1)
ROUND_TRIP = Row("8 B send and receive, round trip", "message,call=round_trip,bytes=8", 1)


TABLES = [
    Table("allocated", "Allocated windows", rma_rows("allocate", ALLOCATED) + JOBS),
    Table("shared", "Shared windows", rma_rows("shared", ALLOCATED)),
    Table("created", "MPI_Win_create on malloc memory", own_memory_rows("create")),
    Table("dynamic", "Dynamic windows on malloc memory", [*own_memory_rows("dynamic"), ATTACH]),
    Table("fresh", "The first thousand operations on a created window", FIRST_OPERATIONS),
    Table("contended", "Every rank updates one target: the time for each update", CONTENDED),
    Table(
        "short_lived",
        "A created window's whole life",
        SHORT_LIVED,
        beside_adoption_off,
    ),
    Table(
        "hosts",
        "Between hosts, over TCP on loopback",
        [*rma_rows("create", BETWEEN_HOSTS), ROUND_TRIP, *ANSWERS],
        between_hosts=True,
    ),
]
