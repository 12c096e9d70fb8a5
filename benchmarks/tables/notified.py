"""A hand-over by MPIX_Put_notify, against put, flush, flag and flush on the peers."""

from driver.table import Row, Table

SIZES = {"8 B": "8", "1 KiB": "1K", "8 KiB": "8K"}


def rows(window: str, goal: float, spins_per_probe: int = 1) -> list[Row]:
    word = f"hand_over,window={window},spins_per_probe={spins_per_probe}"
    return [
        Row(f"hand-over, {size}, MPI_Win_{window}", f"{word},bytes={setting}", goal)
        for size, setting in SIZES.items()
    ]


TABLES = [
    # A peer's put into allocated memory needs no help, so frequent probes would only slow it.
    Table(
        "notified",
        "A notified hand-over on one host",
        rows("allocate", 1, spins_per_probe=4096) + rows("create", 1),
    ),
    Table(
        "notified_hosts",
        "A notified hand-over between hosts, over TCP on loopback",
        rows("allocate", 2) + rows("create", 2),
        between_hosts=True,
    ),
]
