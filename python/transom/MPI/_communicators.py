"""Groups and communicators."""

from .. import _native
from .._native import Comm, File, Group, Info, Request, Win
from ..typing import Integers, Self
from ._extending import extends

_BY_TOPOLOGY = {
    _native.UNDEFINED: _native.Intracomm,
    _native.CART: _native.Cartcomm,
    _native.GRAPH: _native.Graphcomm,
    _native.DIST_GRAPH: _native.Distgraphcomm,
}


@extends(Group)
class _Group(Group):
    def Translate_ranks(
        self, ranks: Integers | None = None, group: Group | None = None
    ) -> list[int]:
        """Gives the ranks that these members, or all, have in ``group`` or in ``COMM_WORLD``."""
        other = _native.COMM_WORLD.Get_group() if group is None else group
        try:
            return self._translate_ranks(range(self.size) if ranks is None else ranks, other)
        finally:
            if group is None:
                other.Free()


@extends(Win, File)
class _HasGroup(Win):
    def _rank_and_size(self) -> tuple[int, int]:
        group = self.Get_group()
        answer = group.rank, group.size
        group.Free()
        return answer


@extends(Comm)
class _Comm(Comm):
    def _kind(self) -> type:
        if not self or self._is_predefined():
            return _native.Intracomm if self else Comm
        if _native.Is_finalized():
            return Comm
        return _native.Intercomm if self.is_inter else _BY_TOPOLOGY[self.topology]

    def Dup(self, info: Info | None = None) -> Self:
        """Makes a communicator of the same processes, with its own context."""
        return self.Clone() if info is None else self.Dup_with_info(info)

    def Idup(self, info: Info | None = None) -> tuple[Self, Request]:
        """Starts to duplicate the communicator."""
        return self._idup() if info is None else self.Idup_with_info(info)

    def Is_intra(self) -> bool:
        """Tells whether it has one group, not two."""
        return not self.is_inter
