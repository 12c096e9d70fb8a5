"""Collectives on Python objects, built on those for buffers. The table of methods has the rest."""

from array import array
from itertools import accumulate
from typing import Any

from .._native import BYTE, ROOT, Comm
from ._extending import extends


@extends(Comm)
class _Comm(Comm):
    def _exchange(
        self, fixed: Any, varying: Any, objects: Any, sent: int, received: int, *root: int
    ) -> list[Any]:
        """Moves the pickles' sizes with a collective, and then the pickles with its vector form."""
        pickles = [*map(self._codec.dumps, [None] * sent if objects is None else objects)]
        if len(pickles) != sent and self:  # MPI itself refuses a null communicator
            raise ValueError(f"sendobj: expected {sent} items, not {len(pickles)}")
        lengths, sizes = array("q", map(len, pickles)), array("q", bytes(8 * received))
        fixed(lengths, sizes, *root)
        outgoing = pickles[0] if sent == 1 else [b"".join(pickles), lengths, BYTE]
        data = bytearray(sum(sizes))
        varying(outgoing, data if received == 1 else [data, sizes, BYTE], *root)
        if received == 1:
            return [self._codec.loads(data)]
        ends = zip(accumulate(sizes), sizes, strict=True)
        return [self._codec.loads(memoryview(data)[end - size : end]) for end, size in ends]

    def bcast(self, obj: Any, root: int = 0) -> Any:
        """Gives every process a copy of the root's object."""
        is_root = root == (ROOT if self.is_inter else self.rank)
        data = self._codec.dumps(obj) if is_root else b""
        self.Bcast(size := array("q", [len(data)]), root)
        self.Bcast(data := data if is_root else bytearray(size[0]), root)
        return self._codec.loads(data) if root >= 0 else None
