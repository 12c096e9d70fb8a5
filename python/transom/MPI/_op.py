"""Reduction operators."""

import ctypes
import operator
from collections.abc import Callable
from typing import Any

from .. import _native
from .._native import Datatype, Handle, Op, buffer, count_python_operators
from ..typing import Operator, Self
from ._callbacks import EntryPoint, on_collection
from ._extending import extends


def _with_location(is_better: Operator) -> Operator:
    def choose(x: Any, y: Any) -> Any:
        (u, i), (v, j) = x, y
        return (v, j) if is_better(v, u) or (not is_better(u, v) and j < i) else (u, i)

    return choose


_ON_OBJECTS: dict[int, Operator] = {
    _native.MAX.handle: max,
    _native.MIN.handle: min,
    _native.SUM.handle: operator.add,
    _native.PROD.handle: operator.mul,
    _native.BAND.handle: operator.and_,
    _native.BOR.handle: operator.or_,
    _native.BXOR.handle: operator.xor,
    _native.LAND.handle: lambda x, y: bool(x) and bool(y),
    _native.LOR.handle: lambda x, y: bool(x) or bool(y),
    _native.LXOR.handle: lambda x, y: bool(x) != bool(y),
    _native.MAXLOC.handle: _with_location(operator.gt),
    _native.MINLOC.handle: _with_location(operator.lt),
    _native.REPLACE.handle: lambda _, y: y,
    _native.NO_OP.handle: lambda x, _: x,
}


@extends(Op)
class _Op(Op):
    @classmethod
    def Create(cls, function: Callable[[Any, Any, Any], Any], commute: bool = False) -> Self:
        """Makes an operator of ``function(inbuf, inoutbuf, datatype)``.

        For Python objects, it is called as ``function(x, y, None)`` and returns the result.
        """
        if not callable(function):
            raise TypeError(f"function: a {type(function).__name__} is not callable")

        def reduce(source: int, result: int, count: Any, handle: Any) -> None:
            datatype = Datatype.fromhandle(handle[0])
            size = count[0] * datatype.extent
            function(buffer._over(source, size, None), buffer._over(result, size, None), datatype)

        entry_point = EntryPoint(reduce, None, None, ctypes.c_int64, ctypes.c_size_t)
        count_python_operators(+1)
        on_collection(entry_point, lambda: count_python_operators(-1))
        op = cls._create(entry_point.address, commute)
        op._kept = function, entry_point
        op.tohandle()  # so these live until it is freed, and every request that uses it is complete
        return op

    def __call__(self, x: Any, y: Any, /) -> Any:
        if self._kept is not None:
            return self._kept[0](x, y, None)
        if self.handle not in _ON_OBJECTS:
            raise ValueError("this operator does not apply to Python objects")
        return _ON_OBJECTS[self.handle](x, y)

    def __reduce__(self) -> str | tuple[Any, ...]:
        if self._kept is None:
            return Handle.__reduce__(self)
        return self.Create, (self._kept[0], self.is_commutative)
