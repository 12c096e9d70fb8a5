"""Communicators in which each process has neighbours."""

from collections.abc import Iterable, Sequence
from typing import Any

from .. import _native
from . import _object_collectives as collectives
from ._handle import public
from ._intracomm import Intracomm, sized

__all__ = ["Cartcomm", "Distgraphcomm", "Graphcomm", "Topocomm"]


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
        return self._cart_rank(sized(coords, self.ndim, "coords"))

    def Get_coords(self, rank: int) -> list[int]:
        """Gives the coordinates of a rank."""
        return self._cart_coords(rank, self.ndim)

    def Sub(self, remain_dims: Sequence[bool]) -> "Cartcomm":
        """Splits the grid into grids of the axes that remain."""
        return self._cart_sub(sized(remain_dims, self.ndim, "remain_dims"))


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
