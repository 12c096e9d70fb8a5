"""Calls, sizes, types, operations, layouts and epochs that the headline tables leave out.

Each row is named by its settings, and only has to keep up with the best peer. Java has no
peer that runs here, so its rows have no goal.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

from driver.table import Contestant, Row, Table, c_contestants
from driver.workshop import Workshop

from tables import fortran, java, python

CALLS = [
    *(f"call={call},bytes={size}" for call in ("put", "get") for size in ("24", "5000", "640K")),
    "call=put,type=char,count=1",
    "call=get,type=char,count=333",
    "call=get,batch=640",
    "call=accumulate,batch=640",
    "call=rput,count=40",
    "call=rget,bytes=200K,sync=none",
    "call=raccumulate,count=40",
    "call=rget_accumulate,count=40",
    "call=get_accumulate,count=1",
    "call=get_accumulate,count=3000",
    "call=get_accumulate,op=no_op,count=300",
    "call=fetch_and_op,type=double",
    "call=fetch_and_op,type=int,op=replace",
    "call=fetch_and_op,type=int64,op=no_op",
    "call=compare_and_swap,type=int",
    *(
        f"call=accumulate,type={element},op={op},count={count}"
        for element, op, count in (
            ("int", "sum", 1),
            ("char", "bxor", 10_000),
            ("short", "max", 700),
            ("int", "bor", 50),
            ("float", "sum", 80_000),
            ("double", "max", 1250),
            ("int64", "replace", 4000),
            ("double", "sum", 1_000_000),
        )
    ),
]
LAYOUTS = [
    f"call={call},{layout}"
    for call in ("put", "get", "accumulate")
    for layout in (
        "layout=vector,count=8,stride=3",
        "layout=vector,count=10240,stride=2,type=int",
        "layout=vector,count=1024,stride=1024",
        "layout=vector,count=3000,block=3,stride=7,origin=same",
        "layout=patch,count=40000,type=float",
        "layout=scattered,count=10000,origin=same",
    )
]
EPOCHS = [
    "call=put,sync=flush_local",
    "call=put,sync=flush_all",
    "call=get,sync=shared_lock",
    "call=accumulate,sync=lock",
    "call=put,sync=lock_all",
    "call=get,sync=fence",
    "call=put,sync=fence,batch=640",
    "call=accumulate,sync=fence,count=2000",
    "call=get,sync=post_start,count=2000",
    "call=accumulate,sync=post_start,batch=64",
]


PATTERNS = [
    "put_to_self",
    "flush_local_all",
    "wait_all",
    *(
        f"{call},size={size}"
        for call in ("new_vector", "new_subarray", "new_indexed", "max_location", "complex_sum")
        for size in (8, 1000)
    ),
]
ERRANDS = [
    *(f"call=alloc_mem,size={size}" for size in ("100", "20K", "3M", "50M")),
    "call=get_attr",
    "call=sync",
    "window=shared,call=shared_query",
    "window=dynamic,call=attach",
    "window=dynamic,call=put_to_regions",
    *(f"window={window},call={call}" for window in ("allocate", "create") for call in PATTERNS),
]
LARGEST = [f"call={call},bytes=320M" for call in ("put", "get", "accumulate")]
FLAVOURS = ("allocate", "shared", "create", "dynamic")


def rows_of(
    window: str, goal: float, words: Sequence[str] = (*CALLS, *LAYOUTS, *EPOCHS)
) -> list[Row]:
    return [Row(word.replace(",", " "), f"rma,window={window},{word}", goal) for word in words]


def for_each_flavour(
    language: str,
    contestants: Callable[[Workshop], Sequence[Contestant]],
    adapt: Callable[[Row], Sequence[Row]],
) -> list[Table]:
    return [
        Table(
            f"sweep_{language.lower()}_{window}",
            f"{language}, window={window}",
            [adapted for row in rows_of(window, 0.95) for adapted in adapt(row)],
            contestants,
        )
        for window in FLAVOURS
    ]


def in_each_interface(row: Row) -> list[Row]:
    return [
        replace(row, label=f"{interface}: {row.label}", program=macro)
        for macro, interface in fortran.INTERFACES.items()
    ]


TABLES = [
    *for_each_flavour("C", c_contestants, lambda row: [row]),
    Table(
        "sweep_errands",
        "C, other calls and patterns",
        [Row(word.replace(",", " "), f"errand,{word}", 0.95) for word in ERRANDS],
    ),
    Table(
        "sweep_largest",
        "C, 320 MiB",
        [
            replace(row, label=f"window={window} {row.label}")
            for window in FLAVOURS
            for row in rows_of(window, 0.95, LARGEST)
        ],
    ),
    Table(
        "sweep_messaged",
        "C, window=create, adoption off",
        [replace(row, adoption_off=True) for row in rows_of("create", 0.95)],
    ),
    Table("sweep_hosts", "C, window=create, over TCP", rows_of("create", 1), between_hosts=True),
    *for_each_flavour("Fortran", fortran.sweep_contestants, in_each_interface),
    *for_each_flavour(
        "Python", python.sweep_contestants, lambda row: [replace(row, program="python")]
    ),
    *for_each_flavour(
        "Java",
        java.sweep_contestants,
        lambda row: [replace(row, program="java", goal=None)],
    ),
]
