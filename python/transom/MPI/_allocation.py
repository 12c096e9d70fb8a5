"""Memory that MPI allocates, which other ranks can map."""

import operator

from .. import _native
from ..typing import Buffer
from ._buffers import buffer
from ._callbacks import on_collection
from ._info import Info

__all__ = ["Alloc_mem", "Free_mem"]


class Allocation:
    """Memory from ``MPI_Alloc_mem``, which goes back when nothing refers to it any more."""

    def __init__(self, nbytes: int, info: Info = _native.INFO_NULL) -> None:
        address = _native._alloc_mem(nbytes or 1, info)
        on_collection(self, lambda: _free(address))
        self._address = address
        self._nbytes = nbytes

    def view(self) -> buffer:
        return buffer._over(self._address, self._nbytes, self)


def _free(address: int) -> None:
    if not _native.Is_finalized() or _native.Get_library_version().startswith("Transom"):
        _native._free_mem(buffer._over(address, 0, None))


# A program may hold nothing but the address until it calls Free_mem.
_allocations: dict[int, Allocation] = {}
_native.keep_for_good(_allocations)


def Alloc_mem(size: int, info: Info = _native.INFO_NULL) -> buffer:
    """Allocates memory that other ranks reach quickly through a window."""
    allocation = Allocation(operator.index(size), info)
    result = allocation.view()
    _allocations[result.address] = allocation
    return result


def Free_mem(mem: Buffer) -> None:
    """Empties the buffer. The memory goes back once it and all its views are gone."""
    address = _native.Get_address(mem)
    if _allocations.pop(address, None) is None:
        raise ValueError(f"mem: address {address:#x} is not from Alloc_mem, or was freed before")
    if isinstance(mem, buffer):
        # numpy.ndarray(buffer=mem) holds nothing but this object.
        mem._freed = mem._owner
        mem.release()
