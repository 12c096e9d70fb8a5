"""File I/O, beside MPICH's ROMIO and Open MPI's OMPIO."""

from driver.table import Row, Table

# For each pattern: its settings, the file's mebibytes, and the goal. Tiny pieces get a small file,
# since a peer needs seconds for them.
PATTERNS = {
    "3-D blocks": ("pattern=blocks", 32, 2),
    "8 B interleaved": ("pattern=interleaved,piece=8", 2, 2),
    "256 B interleaved": ("pattern=interleaved,piece=256", 32, 2),
    "contiguous": ("pattern=contiguous", 32, 0.95),
    "contiguous, independent": ("pattern=contiguous,style=independent", 32, 0.95),
    "8 B interleaved, independent": ("pattern=interleaved,piece=8,style=independent", 2, 0.95),
    "256 B interleaved, independent": ("pattern=interleaved,piece=256,style=independent", 8, 0.95),
}
CHECKPOINTS = {"open, write, sync, close": "sync=1", "open, write, close": "sync=0"}


def array_rows(patterns: list[str], ranks: int, scale: int) -> list[Row]:
    rows = []
    for pattern in patterns:
        settings, mebibytes, goal = PATTERNS[pattern]
        for call in ("write", "read"):
            label = f"{call} {scale * mebibytes} MiB, {pattern}, {ranks} ranks"
            word = f"file,{settings},call={call},bytes={scale * mebibytes}M"
            rows.append(Row(label, word, goal, ranks=ranks))
    return rows


def other_rows(ranks: int) -> list[Row]:
    rows = [
        Row(f"64 B at the shared pointer, {ranks} ranks", "file,pattern=records", 5, ranks=ranks)
    ]
    for steps, settings in CHECKPOINTS.items():
        word = f"file,pattern=blocks,style=checkpoint,{settings},bytes=32M"
        rows.append(Row(f"{steps} 32 MiB, 3-D blocks, {ranks} ranks", word, 0.95, ranks=ranks))
    return rows


LARGE = ["3-D blocks", "8 B interleaved", "contiguous"]
TABLES = [
    Table(
        "files",
        "File I/O",
        [row for n in (2, 8) for row in (*array_rows(list(PATTERNS), n, 1), *other_rows(n))],
    ),
    Table(
        "files_large",
        "File I/O at ten times the size",
        [row for n in (2, 8) for row in array_rows(LARGE, n, 10)],
    ),
]
