"""What another MPI's ABI adds to a small operation: it should stay under 3 ns a call."""

from driver.table import Contestant, Row, Table
from driver.workshop import Workshop

CALLS = {
    "put, 8 B, one flush per 64": "call=put,batch=64",
    "put, 8 B (two calls)": "call=put",
    "fetch-and-op (two calls)": "call=fetch_and_op,type=int64",
    "lock, put, unlock (three calls)": "call=put,sync=lock",
}


def contestants(workshop: Workshop) -> list[Contestant]:
    """The peers' binaries, unchanged, under Transom's mpiexec."""
    transom = workshop.transom
    built = [(transom, "Standard ABI")]
    built += [(peer, f"{peer.name}'s ABI") for peer in workshop.peers("mpich", "openmpi")]
    return [
        Contestant(
            name,
            "ours" if mpi is transom else "reference",
            transom,
            {"c": [str(workshop.c_benchmark(mpi))]},
        )
        for mpi, name in built
    ]


ROWS = [Row(label, f"rma,window=allocate,{word}") for label, word in CALLS.items()]
TABLES = [Table("abis", "Small operations on Transom through each ABI", ROWS, contestants)]
