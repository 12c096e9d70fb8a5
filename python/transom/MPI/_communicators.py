"""The kinds of communicator, and the neighbours in those with a topology."""

from .. import _native
from .._native import Cartcomm, Comm, Distgraphcomm, Graphcomm, Topocomm
from ._extending import extends

_BY_TOPOLOGY = {
    _native.UNDEFINED: _native.Intracomm,
    _native.CART: Cartcomm,
    _native.GRAPH: Graphcomm,
    _native.DIST_GRAPH: Distgraphcomm,
}


@extends(Comm)
class _Comm(Comm):
    def _kind(self) -> type:
        if not self or self._is_predefined():
            return _native.Intracomm if self else Comm
        if _native.Is_finalized():
            return Comm
        return _native.Intercomm if self.is_inter else _BY_TOPOLOGY[self.topology]


@extends(Topocomm)
class _Topocomm(Topocomm):
    @property
    def inoutedges(self) -> tuple[list[int], list[int]]:
        """The ranks that this process receives from, and those that it sends to."""
        if self.topology == _native.DIST_GRAPH:
            return Distgraphcomm(self).Get_dist_neighbors()[:2]
        if self.topology == _native.GRAPH:
            ranks = Graphcomm(self).neighbors
        else:
            grid = Cartcomm(self)
            ranks = [rank for axis in range(grid.ndim) for rank in grid.Shift(axis, 1)]
        return ranks, list(ranks)


@extends(Distgraphcomm)
class _Distgraphcomm(Distgraphcomm):
    def Get_dist_neighbors(self) -> tuple[list[int], list[int], tuple[list[int], list[int]] | None]:
        """Gives the sources, the destinations, and the weights of both if there are any."""
        indegree, outdegree, is_weighted = self.Get_dist_neighbors_count()
        sources, incoming, destinations, outgoing = self._dist_graph_neighbors(indegree, outdegree)
        return sources, destinations, (incoming, outgoing) if is_weighted else None
