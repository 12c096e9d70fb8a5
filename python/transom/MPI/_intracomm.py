"""Communicators of one group, and the calls that give one a topology."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

from .. import _native
from . import _object_reductions as reductions
from ._communicators import Comm
from ._handle import public
from ._info import Info
from ._object_reductions import Operator

if TYPE_CHECKING:
    from ._topologies import Cartcomm, Distgraphcomm, Graphcomm

__all__ = ["UNWEIGHTED", "WEIGHTS_EMPTY", "Compute_dims", "Intracomm"]

# The addresses that the standard ABI gives these.
UNWEIGHTED = 10
WEIGHTS_EMPTY = 11

_Weights: TypeAlias = Sequence[int] | int | None


def sized(items: Sequence[Any], count: int, name: str) -> Sequence[Any]:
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
    return index, sized(edges, index[-1] if len(index) > 0 else 0, "edges")


def _weights(weights: _Weights, count: int, name: str) -> Sequence[int] | None:
    if weights is None or (isinstance(weights, int) and weights == UNWEIGHTED):
        return None
    if isinstance(weights, int) and weights != WEIGHTS_EMPTY:
        raise ValueError(f"{name}: expected a sequence, UNWEIGHTED or WEIGHTS_EMPTY")
    return sized([] if isinstance(weights, int) else weights, count, name)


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
        destinations = sized(destinations, sum(degrees), "destinations")
        weights = _weights(weights, len(destinations), "weights")
        return self._dist_graph_create(sources, degrees, destinations, weights, info, reorder)

    def scan(self, sendobj: Any, op: Operator = _native.SUM) -> Any:
        """Combines the objects of this rank and all before it."""
        return reductions.scan(self, sendobj, op)

    def exscan(self, sendobj: Any, op: Operator = _native.SUM) -> Any:
        """Combines the objects of the ranks before this one. Rank 0 gets None."""
        return reductions.exscan(self, sendobj, op)
