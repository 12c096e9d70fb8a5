"""Communicators in which each process has neighbours."""

from collections.abc import Iterable, Sequence

from .. import _native
from .._native import Cartcomm, Distgraphcomm, Graphcomm, Intracomm, Topocomm
from ._extending import extends

__all__ = ["Compute_dims"]


def Compute_dims(nnodes: int, dims: int | Sequence[int]) -> list[int]:
    """Splits a number of processes into a balanced grid. Zeros in ``dims`` are filled in."""
    return _native._dims_create(nnodes, dims if isinstance(dims, Iterable) else [0] * dims)


@extends(Intracomm)
class _Graphs(Intracomm):
    def _row_ends(self, index: Sequence[int]) -> Sequence[int]:
        """Like mpi4py, this takes a leading 0 to mean that the index is in compressed-row form."""
        return index[1:] if len(index) > 0 and index[0] == 0 else index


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

    @property
    def degrees(self) -> tuple[int, int]:
        """The numbers of incoming and outgoing edges."""
        sources, destinations = self.inoutedges
        return len(sources), len(destinations)


@extends(Distgraphcomm)
class _Distgraphcomm(Distgraphcomm):
    def Get_dist_neighbors(self) -> tuple[list[int], list[int], tuple[list[int], list[int]] | None]:
        """Gives the sources, the destinations, and the weights of both if there are any."""
        indegree, outdegree, is_weighted = self.Get_dist_neighbors_count()
        sources, incoming, destinations, outgoing = self._dist_graph_neighbors(indegree, outdegree)
        return sources, destinations, (incoming, outgoing) if is_weighted else None
