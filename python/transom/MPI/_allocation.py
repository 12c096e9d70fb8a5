"""Memory that MPI allocates, which other ranks can map."""

import operator

from .. import _native
from .._native import Info, buffer
from ..typing import Buffer
from ._callbacks import on_collection

__all__ = ["Alloc_mem", "Free_mem"]


class _Allocation:
    """Memory from ``MPI_Alloc_mem``, which goes back when nothing refers to this any more."""


def _free(address: int) -> None:
    if not _native.Is_finalized() or _native.Get_library_version().startswith("Transom"):
        _native._free_mem(buffer._over(address, 0, None))


def allocate(nbytes: int, info: Info = _native.INFO_NULL) -> buffer:
    address, owner = _native._alloc_mem(nbytes or 1, info), _Allocation()
    on_collection(owner, lambda: _free(address))
    return buffer._over(address, nbytes, owner)


# A program may hold nothing but the address until it calls Free_mem.
_allocations: dict[int, _Allocation] = {}
_native.pin(_allocations)


def Alloc_mem(size: int, info: Info = _native.INFO_NULL) -> buffer:
    """Allocates memory that other ranks reach quickly through a window."""
    memory = allocate(operator.index(size), info)
    _allocations[memory.address] = memory._owner
    return memory


def Free_mem(mem: Buffer) -> None:
    """Empties the buffer. The memory goes back once it and all its views are gone."""
    address = _native.Get_address(mem)
    if (owner := _allocations.pop(address, None)) is None:
        raise ValueError(f"mem: address {address:#x} is not from Alloc_mem, or was freed before")
    if isinstance(mem, buffer):
        on_collection(mem, lambda: owner)  # numpy.ndarray(buffer=mem) holds nothing but ``mem``
        mem.release()
