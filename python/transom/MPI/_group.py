"""Ordered sets of processes."""

from typing import TYPE_CHECKING

from .. import _native
from ..typing import Integers
from ._handle import Handle, public

if TYPE_CHECKING:
    from typing_extensions import Self

__all__ = ["Group"]


@public
class Group(_native.GroupBase, Handle):
    """An ordered set of processes."""

    __slots__ = ()

    def Dup(self) -> "Self":
        """Makes a group of the same processes."""
        return self.Union(self, _native.GROUP_EMPTY)

    def Translate_ranks(
        self, ranks: Integers | None = None, group: "Group | None" = None
    ) -> list[int]:
        """Gives the ranks that these members, or all, have in ``group`` or in ``COMM_WORLD``."""
        other = _native.COMM_WORLD.Get_group() if group is None else group
        try:
            return self._translate_ranks(range(self.size) if ranks is None else ranks, other)
        finally:
            if group is None:
                other.Free()
