"""Calls, sizes, types, operations, layouts and epochs that the headline tables leave out.

Each row is named by its settings, and only has to keep up with the best peer.
"""

from driver.table import Row, Table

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


def table(name: str, subject: str, window: str, words: list[str]) -> Table:
    rows = [Row(word.replace(",", " "), f"rma,window={window},{word}", 0.95) for word in words]
    return Table(f"sweep_{name}_{window}", f"Sweep of {subject}, window={window}", rows)


TABLES = [
    table(name, subject, window, words)
    for window in ("allocate", "create", "dynamic")
    for name, subject, words in (
        ("calls", "calls, sizes, types and operations", CALLS),
        ("layouts", "layouts and epochs", LAYOUTS + EPOCHS),
    )
]
