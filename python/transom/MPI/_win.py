"""Windows, and the memory that they keep alive."""

import contextlib
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from .. import _native
from ..typing import Buffer
from ._attributes import HasAttributes
from ._buffers import buffer
from ._callbacks import on_collection
from ._errhandler import HasErrhandler
from ._handle import public
from ._info import Info
from ._intracomm import Intracomm

if TYPE_CHECKING:
    from typing_extensions import Self

__all__ = ["Win"]


@dataclass
class _Memory:
    """Views of a window own this, and so does the window until it is freed."""

    regions: dict[int, buffer] = field(default_factory=dict)
    """The program's own, by address."""
    is_held: bool = False
    """Whether MPI keeps the memory that it gave the window mapped until this object is gone."""


# By handle, since other ranks can reach a window whether or not any object here refers to it.
_memories: dict[int, _Memory] = {}
_native.keep_for_good(_memories)


def _lend(memory: Buffer | None) -> buffer:
    address, nbytes, _, owner = _native.describe_buffer(memory, "memory", True)
    return buffer._over(address, nbytes, owner)


@public
class Win(_native.WinBase, HasAttributes, HasErrhandler):
    """Memory that other processes can read and write. The window itself is a buffer."""

    __slots__ = ("_exported",)
    _key_space = "win"

    def _opened(self, memory: _Memory) -> "Self":
        _memories[self.handle] = memory
        self._set_default_errhandler()
        return self

    @classmethod
    def Create(
        cls,
        memory: Buffer | None,
        disp_unit: int = 1,
        info: Info = _native.INFO_NULL,
        comm: Intracomm = _native.COMM_SELF,
    ) -> "Self":
        """Makes a window over existing memory, and keeps that alive."""
        view = _lend(memory)
        return cls._create(view, disp_unit, info, comm)._opened(_Memory({view.address: view}))

    @classmethod
    def Allocate(
        cls,
        size: int,
        disp_unit: int = 1,
        info: Info = _native.INFO_NULL,
        comm: Intracomm = _native.COMM_SELF,
    ) -> "Self":
        """Makes a window over ``size`` bytes of new memory."""
        return cls._allocate(size, disp_unit, info, comm)[1]._opened(_Memory())

    @classmethod
    def Allocate_shared(
        cls,
        size: int,
        disp_unit: int = 1,
        info: Info = _native.INFO_NULL,
        comm: Intracomm = _native.COMM_SELF,
    ) -> "Self":
        """Makes a window over new memory that all its processes can load and store."""
        return cls._allocate_shared(size, disp_unit, info, comm)[1]._opened(_Memory())

    @classmethod
    def Create_dynamic(
        cls, info: Info = _native.INFO_NULL, comm: Intracomm = _native.COMM_SELF
    ) -> "Self":
        """Makes a window to which memory is attached later."""
        return cls._create_dynamic(info, comm)._opened(_Memory())

    def Attach(self, memory: Buffer) -> None:
        """Adds memory to a dynamic window, and keeps it alive until it is detached."""
        view = _lend(memory)
        self._attach(view)
        _memories.setdefault(self.handle, _Memory()).regions.setdefault(view.address, view)

    def Detach(self, memory: Buffer) -> None:
        """Removes memory from a dynamic window."""
        self._detach(memory)
        _memories.get(self.handle, _Memory()).regions.pop(_native.Get_address(memory), None)

    def Free(self) -> None:
        """Frees the window. Views of its memory stay valid."""
        handle = self.handle
        # Another thread may get the same handle for a new window as soon as this one is freed.
        memory = _memories.pop(handle, None)
        try:
            self._free()
        except BaseException:
            if memory and self:
                _memories[handle] = memory
            raise

    def _view(self, address: int, nbytes: int) -> buffer:
        memory = _memories.get(self.handle) or _Memory()
        if not memory.is_held:
            with contextlib.suppress(NotImplementedError):  # on another MPI
                hold = self._hold_memory()
                on_collection(memory, lambda: _native._release_memory(hold))
            memory.is_held = True
        return buffer._over(address, nbytes, memory)

    def tomemory(self) -> buffer:
        """Views this process's part of the window."""
        return self._view(*self.attrs[:2])

    def _export(self) -> buffer:
        """Serves the buffer protocol. NumPy then holds this object, and not the view."""
        self._exported = self.tomemory()
        return self._exported

    def Shared_query(self, rank: int) -> tuple[buffer, int]:
        """Views a rank's part of the window, if it is in reach, and gives its unit."""
        size, disp_unit, address = self._shared_query(rank)
        return self._view(address, size), disp_unit

    @property
    def attrs(self) -> tuple[int, int, int]:
        """The address, size and displacement unit of this process's part."""
        keys = (_native.WIN_BASE, _native.WIN_SIZE, _native.WIN_DISP_UNIT)
        base, size, disp_unit = map(self.Get_attr, keys)
        return base, size, disp_unit

    @property
    def flavor(self) -> int:
        """How the window was made."""
        return int(self.Get_attr(_native.WIN_CREATE_FLAVOR))

    @property
    def model(self) -> int:
        """``WIN_UNIFIED`` or ``WIN_SEPARATE``."""
        return int(self.Get_attr(_native.WIN_MODEL))

    def _rank_and_size(self) -> tuple[int, int]:
        group = self.Get_group()
        result = group.Get_rank(), group.Get_size()
        group.Free()
        return result

    @property
    def group_rank(self) -> int:
        """The rank of this process."""
        return self._rank_and_size()[0]

    @property
    def group_size(self) -> int:
        """The number of processes."""
        return self._rank_and_size()[1]
