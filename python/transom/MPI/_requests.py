"""Operations in progress."""

from collections.abc import Callable
from typing import Any

from .._native import Grequest, Request, Status, abandon_request, buffer, unpin
from ..typing import Self
from ._extending import extends


@extends(Request)
class _Request(Request):
    def Free(self) -> None:
        """Gives up the request. Its operation goes on."""
        if self._kept is None or not self or isinstance(self, Grequest):
            self._free()
        else:
            abandon_request(self)

    def _is_predefined(self) -> bool:
        return not self


class _Callbacks:
    """The state of a generalised request. MPI calls the methods that end in ``_fn``."""

    def __init__(self, call: Callable[..., None], *functions: object) -> None:
        self.call, (self.query, self.free, self.cancel) = call, functions

    def query_fn(self, address: int) -> None:
        self.call(self.query, status := Status())
        if address:
            buffer.fromaddress(address, status.tomemory().nbytes)[:] = status.tomemory()

    def free_fn(self) -> None:
        unpin(self)
        self.call(self.free)

    def cancel_fn(self, is_complete: bool) -> None:
        self.call(self.cancel, is_complete)


@extends(Grequest)
class _Grequest(Grequest):
    @classmethod
    def Start(
        cls,
        query_fn: Callable[..., None] | None = None,
        free_fn: Callable[..., None] | None = None,
        cancel_fn: Callable[..., None] | None = None,
        args: tuple[Any, ...] | None = None,
        kwargs: dict[str, Any] | None = None,
    ) -> Self:
        """Starts a request. Each function gets ``args`` and ``kwargs`` after MPI's arguments."""

        def call(function: Callable[..., None] | None, *first: object) -> None:
            if function:
                function(*first, *(args or ()), **(kwargs or {}))

        request = cls._start(_Callbacks(call, query_fn, free_fn, cancel_fn))
        request._kept = lambda _, obj=None: obj
        request.tohandle()  # it is the program's to complete, so it must never be collected
        return request

    def complete(self, obj: Any = None) -> None:
        """Completes the request with the object that ``wait`` is to return."""
        if self._kept is not None:
            self._kept.__defaults__ = (obj,)  # in place, since a thread that waits has the function
        self.Complete()
