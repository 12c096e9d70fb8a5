"""Communicators of one group, with and without a topology."""

from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

from .. import _native
from . import _object_collectives as collectives
from . import _object_reductions as reductions
from ._communicators import Comm
from ._handle import public
from ._info import Info
from ._object_reductions import Operator

__all__ = [
    "UNWEIGHTED",
    "WEIGHTS_EMPTY",
    "Cartcomm",
    "Compute_dims",
    "Distgraphcomm",
    "Graphcomm",
    "Intracomm",
    "Topocomm",
]

# The addresses that the standard ABI gives these.
UNWEIGHTED = 10
WEIGHTS_EMPTY = 11

_Weights: TypeAlias = Sequence[int] | int | None


def _sized(items: Sequence[Any], count: int, name: str) -> Sequence[Any]:
    if len(items) != count:
        raise ValueError(f"{name}: expected {count} items, not {len(items)}")
    return items


def _periods(periods: Sequence[bool] | bool | None, dims: Sequence[int]) -> Sequence[bool]:
    if periods is None or isinstance(periods, bool):
        return [bool(periods)] * len(dims)
    return periods


def _graph(index: Sequence[int], edges: Sequence[int]) -> tuple[Sequence[int], Sequence[int]]:
    """Like mpi4py, this takes a leading 0 to mean that the index is in compressed-row form."""
    if len(index) > 0 and index[0] == 0:
        index = index[1:]
    return index, _sized(edges, index[-1] if len(index) > 0 else 0, "edges")


def _weights(weights: _Weights, count: int, name: str) -> Sequence[int] | None:
    if weights is None or (isinstance(weights, int) and weights == UNWEIGHTED):
        return None
    if isinstance(weights, int) and weights != WEIGHTS_EMPTY:
        raise ValueError(f"{name}: expected a sequence, UNWEIGHTED or WEIGHTS_EMPTY")
    return _sized([] if isinstance(weights, int) else weights, count, name)


def Compute_dims(nnodes: int, dims: int | Sequence[int]) -> list[int]:
    """Splits a number of processes into a balanced grid. Zeros in ``dims`` are filled in."""
    return _native._dims_create(nnodes, dims if isinstance(dims, Iterable) else [0] * dims)


@public
class Intracomm(Comm, _native.IntracommBase):
    """A communicator of one group."""

    __slots__ = ()

    def _fits_class(self) -> bool:
        return self._is_predefined() or self.Is_intra()

    def Create_cart(
        self,
        dims: Sequence[int],
        periods: Sequence[bool] | bool | None = None,
        reorder: bool = False,
    ) -> "Cartcomm":
        """Arranges the processes in a grid."""
        return self._cart_create(dims, _periods(periods, dims), reorder)

    def Cart_map(self, dims: Sequence[int], periods: Sequence[bool] | bool | None = None) -> int:
        """Gives the rank that this process would have in a grid."""
        return self._cart_map(dims, _periods(periods, dims))

    def Create_graph(
        self, index: Sequence[int], edges: Sequence[int], reorder: bool = False
    ) -> "Graphcomm":
        """Arranges the processes in a graph that each of them describes whole."""
        return self._graph_create(*_graph(index, edges), reorder)

    def Graph_map(self, index: Sequence[int], edges: Sequence[int]) -> int:
        """Gives the rank that this process would have in a graph."""
        return self._graph_map(*_graph(index, edges))

    def Create_dist_graph_adjacent(
        self,
        sources: Sequence[int] | None,
        destinations: Sequence[int] | None,
        sourceweights: _Weights = None,
        destweights: _Weights = None,
        info: Info = _native.INFO_NULL,
        reorder: bool = False,
    ) -> "Distgraphcomm":
        """Arranges the processes in a graph of which each gives its own edges."""
        sources = () if sources is None else sources
        destinations = () if destinations is None else destinations
        return self._dist_graph_create_adjacent(
            sources,
            _weights(sourceweights, len(sources), "sourceweights"),
            destinations,
            _weights(destweights, len(destinations), "destweights"),
            info,
            reorder,
        )

    def Create_dist_graph(
        self,
        sources: Sequence[int],
        degrees: Sequence[int],
        destinations: Sequence[int],
        weights: _Weights = None,
        info: Info = _native.INFO_NULL,
        reorder: bool = False,
    ) -> "Distgraphcomm":
        """Arranges the processes in a graph of which each gives any edges."""
        destinations = _sized(destinations, sum(degrees), "destinations")
        weights = _weights(weights, len(destinations), "weights")
        return self._dist_graph_create(sources, degrees, destinations, weights, info, reorder)

    def scan(self, sendobj: Any, op: Operator = _native.SUM) -> Any:
        """Combines the objects of this rank and all before it."""
        return reductions.scan(self, sendobj, op)

    def exscan(self, sendobj: Any, op: Operator = _native.SUM) -> Any:
        """Combines the objects of the ranks before this one. Rank 0 gets None."""
        return reductions.exscan(self, sendobj, op)


@public
class Topocomm(Intracomm, _native.TopocommBase):
    """A communicator in which each process has neighbours."""

    __slots__ = ()

    def _fits_class(self) -> bool:
        return self.is_topo

    @property
    def inoutedges(self) -> tuple[list[int], list[int]]:
        """The ranks that this process receives from, and those that it sends to."""
        topology = self.Get_topology()
        if topology == _native.DIST_GRAPH:
            return Distgraphcomm(self).Get_dist_neighbors()[:2]
        if topology == _native.GRAPH:
            ranks = Graphcomm(self).neighbors
        elif topology == _native.CART:
            grid = Cartcomm(self)
            ranks = [rank for axis in range(grid.ndim) for rank in grid.Shift(axis, 1)]
        else:
            raise TypeError("the communicator has no topology")
        return ranks, list(ranks)

    @property
    def inedges(self) -> list[int]:
        """The ranks that this process receives from."""
        return self.inoutedges[0]

    @property
    def outedges(self) -> list[int]:
        """The ranks that this process sends to."""
        return self.inoutedges[1]

    @property
    def degrees(self) -> tuple[int, int]:
        """The numbers of incoming and outgoing edges."""
        sources, destinations = self.inoutedges
        return len(sources), len(destinations)

    @property
    def indegree(self) -> int:
        """The number of incoming edges."""
        return self.degrees[0]

    @property
    def outdegree(self) -> int:
        """The number of outgoing edges."""
        return self.degrees[1]

    def neighbor_allgather(self, sendobj: Any) -> list[Any]:
        """Sends one object to all neighbours, and gives a list of theirs."""
        return collectives.neighbor_allgather(self, sendobj, self.indegree)

    def neighbor_alltoall(self, sendobj: Iterable[Any] | None) -> list[Any]:
        """Sends each neighbour its item, and gives a list of theirs."""
        return collectives.neighbor_alltoall(self, sendobj, self.degrees)


@public
class Cartcomm(Topocomm, _native.CartcommBase):
    """A communicator whose processes form a grid."""

    __slots__ = ()

    def _fits_class(self) -> bool:
        return self.Get_topology() == _native.CART

    def Get_topo(self) -> tuple[list[int], list[int], list[int]]:
        """Gives the grid's sizes, its periods, and the coordinates of this process."""
        return self._cart_get(self.ndim)

    @property
    def topo(self) -> tuple[list[int], list[int], list[int]]:
        """What ``Get_topo`` gives."""
        return self.Get_topo()

    @property
    def dims(self) -> list[int]:
        """The size of each axis."""
        return self.Get_topo()[0]

    @property
    def periods(self) -> list[int]:
        """Whether each axis wraps around."""
        return self.Get_topo()[1]

    @property
    def coords(self) -> list[int]:
        """Of this process."""
        return self.Get_topo()[2]

    def Get_cart_rank(self, coords: Sequence[int]) -> int:
        """Gives the rank at these coordinates."""
        return self._cart_rank(_sized(coords, self.ndim, "coords"))

    def Get_coords(self, rank: int) -> list[int]:
        """Gives the coordinates of a rank."""
        return self._cart_coords(rank, self.ndim)

    def Sub(self, remain_dims: Sequence[bool]) -> "Cartcomm":
        """Splits the grid into grids of the axes that remain."""
        return self._cart_sub(_sized(remain_dims, self.ndim, "remain_dims"))


@public
class Graphcomm(Topocomm, _native.GraphcommBase):
    """A communicator whose processes form a graph that all of them know."""

    __slots__ = ()

    def _fits_class(self) -> bool:
        return self.Get_topology() == _native.GRAPH

    def Get_topo(self) -> tuple[list[int], list[int]]:
        """Gives the graph's index and edges."""
        return self._graph_get(*self.Get_dims())

    @property
    def topo(self) -> tuple[list[int], list[int]]:
        """What ``Get_topo`` gives."""
        return self.Get_topo()

    def Get_neighbors(self, rank: int) -> list[int]:
        """Gives the neighbours of a rank."""
        return self._graph_neighbors(rank, self.Get_neighbors_count(rank))

    @property
    def nnodes(self) -> int:
        """The number of nodes."""
        return self.Get_dims()[0]

    @property
    def nedges(self) -> int:
        """The number of edges."""
        return self.Get_dims()[1]

    @property
    def index(self) -> list[int]:
        """Where each node's edges end."""
        return self.Get_topo()[0]

    @property
    def edges(self) -> list[int]:
        """All the nodes' neighbours, one node after another."""
        return self.Get_topo()[1]

    @property
    def nneighbors(self) -> int:
        """The number of this process's neighbours."""
        return self.Get_neighbors_count(self.Get_rank())

    @property
    def neighbors(self) -> list[int]:
        """Of this process."""
        return self.Get_neighbors(self.Get_rank())


@public
class Distgraphcomm(Topocomm, _native.DistgraphcommBase):
    """A communicator whose processes form a graph of which each knows its own edges."""

    __slots__ = ()

    def _fits_class(self) -> bool:
        return self.Get_topology() == _native.DIST_GRAPH

    def Get_dist_neighbors(self) -> tuple[list[int], list[int], tuple[list[int], list[int]] | None]:
        """Gives the sources, the destinations, and the weights of both if there are any."""
        indegree, outdegree, is_weighted = self.Get_dist_neighbors_count()
        sources, incoming, destinations, outgoing = self._dist_graph_neighbors(indegree, outdegree)
        return sources, destinations, (incoming, outgoing) if is_weighted else None


CLASSES: dict[int, type[Intracomm]] = {
    _native.UNDEFINED: Intracomm,
    _native.CART: Cartcomm,
    _native.GRAPH: Graphcomm,
    _native.DIST_GRAPH: Distgraphcomm,
}
