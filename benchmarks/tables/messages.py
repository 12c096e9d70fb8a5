"""Point-to-point calls and the common collectives."""

from driver.table import Row, Table

SIZES = {"8 B": "8", "1 KiB": "1K", "64 KiB": "64K", "1 MiB": "1M", "16 MiB": "16M,warm_up=5"}
COLLECTIVES = ("bcast", "reduce", "allreduce", "allgather", "alltoall")
LARGE = ("64 KiB", "1 MiB", "16 MiB")
# Where it is not 1. These rows send the same buffer again and again.
GOALS = {
    ("round_trip", "8 B"): 1.2,
    ("allreduce", "8 B"): 1.2,
    **{(call, size): 1.5 for call in ("round_trip", "stream") for size in LARGE},
}


def table(ranks: int, point_to_point: list[str], sizes: list[str]) -> Table:
    rows = [Row("barrier", "message,call=barrier", 1, ranks=ranks)]
    for call in (*point_to_point, *COLLECTIVES):
        for size in sizes:
            word = f"message,call={call},bytes={SIZES[size]}"
            goal = GOALS.get((call, size), 1)
            rows.append(Row(f"{call.replace('_', ' ')}, {size}", word, goal, ranks=ranks))
    if "round_trip" in point_to_point:
        rows += [
            Row(f"round trip, {size}, new buffers", f"new_buffer_message,bytes={SIZES[size]}", 1)
            for size in LARGE
        ]
    return Table(f"messages{ranks}", f"Messages and collectives on {ranks} ranks", rows)


TABLES = [
    table(2, ["round_trip", "stream"], list(SIZES)),
    table(8, ["ring"], ["8 B", "64 KiB", "16 MiB"]),
]
