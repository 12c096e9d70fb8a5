"""Reduction operators."""

import ctypes
import operator
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from .. import _native
from ._buffers import buffer
from ._callbacks import address_of, on_collection
from ._datatype import Datatype
from ._exception import abort_on_error
from ._handle import Handle, public

if TYPE_CHECKING:
    from typing_extensions import Self

__all__ = ["Op"]

_Function = Callable[[Any, Any, Any], Any]
_WORD = ctypes.c_size_t
_EntryPoint = ctypes.CFUNCTYPE(
    None, _WORD, _WORD, ctypes.POINTER(ctypes.c_int64), ctypes.POINTER(_WORD)
)


class _UserOperator:
    """Lives until the operator is freed and every request that uses it is complete."""

    def __init__(self, function: _Function) -> None:
        def reduce(source: int, result: int, count: Any, handle: Any) -> None:
            def run() -> None:
                datatype = Datatype.fromhandle(handle[0])
                size = count[0] * datatype.extent
                function(
                    buffer._over(source, size, None), buffer._over(result, size, None), datatype
                )

            abort_on_error(run)

        self.function = function
        self.entry_point = _EntryPoint(reduce)
        _native.count_python_operators(+1)
        on_collection(self, lambda: _native.count_python_operators(-1))


_user_operators: dict[int, _UserOperator] = {}


@public
class Op(_native.OpBase, Handle):
    """A reduction operator. Calling it applies it to two Python objects."""

    __slots__ = ()

    @classmethod
    def Create(cls, function: _Function, commute: bool = False) -> "Self":
        """Makes an operator of ``function(inbuf, inoutbuf, datatype)``.

        For Python objects, it is called as ``function(x, y, None)`` and returns the result.
        """
        if not callable(function):
            raise TypeError(f"function: a {type(function).__name__} is not callable")
        user = _UserOperator(function)
        op = cls._create(address_of(user.entry_point), commute)
        op._kept = _user_operators[op.handle] = user
        return op

    @classmethod
    def fromhandle(cls, handle: int) -> "Self":
        """Wraps a C handle, which the new object does not own."""
        op = cls._wrap(handle)
        op._kept = _user_operators.get(handle)
        return op

    def Free(self) -> None:
        """Frees the operator."""
        _user_operators.pop(self.handle, None)
        self._free()

    @property
    def is_predefined(self) -> bool:
        """Whether MPI defines it."""
        return self._is_predefined()

    def __call__(self, x: Any, y: Any, /) -> Any:
        if self._kept is not None:
            return self._kept.function(x, y, None)
        if self.handle not in _ON_OBJECTS:
            raise ValueError("this operator does not apply to Python objects")
        return _ON_OBJECTS[self.handle](x, y)

    def __reduce__(self) -> str | tuple[Any, ...]:
        if self._kept is None:
            return super().__reduce__()
        return self.Create, (self._kept.function, self.is_commutative)


def _with_location(is_better: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    def choose(x: Any, y: Any) -> Any:
        (u, i), (v, j) = x, y
        return (v, j) if is_better(v, u) or (not is_better(u, v) and j < i) else (u, i)

    return choose


_ON_OBJECTS: dict[int, Callable[[Any, Any], Any]] = {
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
