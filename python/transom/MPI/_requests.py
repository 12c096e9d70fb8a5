"""Operations in progress."""

import ctypes
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

from .. import _native
from ._buffers import buffer
from ._callbacks import Tokens, address_of
from ._exception import as_error_code
from ._handle import Handle, public
from ._pickling import load_message
from ._status import STATUS_BYTES, Status

if TYPE_CHECKING:
    from typing_extensions import Self

__all__ = ["Grequest", "Prequest", "Request"]


@dataclass(slots=True)
class Outcome:
    """What a request keeps for the lower-case methods: a pickle's buffer, or a ready object."""

    pickled: buffer | None = None
    value: Any = None


def _outcome(kept: object, status: Status) -> Any:
    if not isinstance(kept, Outcome):
        return None
    if kept.pickled is None:
        return kept.value
    return None if status.cancelled else load_message(kept.pickled[: status.count])


def _kept_by(requests: Sequence["Request"]) -> list[object]:
    """A request lets go of it when it completes."""
    return [getattr(request, "_kept", None) for request in requests]


def _fill(wanted: list[Status] | None, found: list[Status]) -> None:
    if wanted is None:
        return
    for old, new in zip(wanted, found, strict=False):
        old.tomemory()[:] = new.tomemory()
    if isinstance(wanted, list):
        wanted.extend(found[len(wanted) :])


def _complete_many(
    complete: Callable[[Sequence["Request"], list[Status]], list[int] | bool | None],
    requests: Sequence["Request"],
    statuses: list[Status] | None,
) -> tuple[list[int] | None, list[Any] | None]:
    kept, found = _kept_by(requests), list[Status]()
    try:
        result = complete(requests, found)
    finally:
        _fill(statuses, found)
    if result is None or result is False:
        return None, None
    indices = list(range(len(kept))) if result is True else result
    return indices, [_outcome(kept[i], status) for i, status in zip(indices, found, strict=True)]


@public
class Request(_native.RequestBase, Handle):
    """An operation in progress. Its buffers live until it completes, even if it is dropped."""

    __slots__ = ()

    def Free(self) -> None:
        """Gives up the request. Its operation goes on."""
        if self._kept is None or not self:
            self._free()
        else:
            _native.abandon_request(self)

    def _is_predefined(self) -> bool:
        return not self

    def cancel(self) -> None:
        """Asks for the operation to be cancelled."""
        self.Cancel()

    def wait(self, status: Status | None = None) -> Any:
        """Waits, and returns the object that was received, if any."""
        kept, status = self._kept, status or Status()
        self.Wait(status)
        return _outcome(kept, status)

    def test(self, status: Status | None = None) -> tuple[bool, Any]:
        """Tells whether the operation is complete, and gives the object that was received."""
        kept, status = self._kept, status or Status()
        return (True, _outcome(kept, status)) if self.Test(status) else (False, None)

    @classmethod
    def waitany(
        cls, requests: Sequence["Request"], status: Status | None = None
    ) -> tuple[int, Any]:
        """Waits for one request, and gives its index and object."""
        kept, status = _kept_by(requests), status or Status()
        index = cls.Waitany(requests, status)
        return index, None if index == _native.UNDEFINED else _outcome(kept[index], status)

    @classmethod
    def testany(
        cls, requests: Sequence["Request"], status: Status | None = None
    ) -> tuple[int, bool, Any]:
        """Gives the index of a complete request, whether there is one, and its object."""
        kept, status = _kept_by(requests), status or Status()
        index, flag = cls.Testany(requests, status)
        return index, flag, None if index == _native.UNDEFINED else _outcome(kept[index], status)

    @classmethod
    def waitall(
        cls, requests: Sequence["Request"], statuses: list[Status] | None = None
    ) -> list[Any]:
        """Waits for all the requests, and gives their objects."""
        return _complete_many(cls.Waitall, requests, statuses)[1] or []

    @classmethod
    def testall(
        cls, requests: Sequence["Request"], statuses: list[Status] | None = None
    ) -> tuple[bool, list[Any] | None]:
        """Tells whether all the requests are complete, and then gives their objects."""
        _, objects = _complete_many(cls.Testall, requests, statuses)
        return objects is not None, objects

    @classmethod
    def waitsome(
        cls, requests: Sequence["Request"], statuses: list[Status] | None = None
    ) -> tuple[list[int] | None, list[Any] | None]:
        """Waits for at least one request, and gives the indices and objects of those complete."""
        return _complete_many(cls.Waitsome, requests, statuses)

    @classmethod
    def testsome(
        cls, requests: Sequence["Request"], statuses: list[Status] | None = None
    ) -> tuple[list[int] | None, list[Any] | None]:
        """Gives the indices and objects of the requests that are complete."""
        return _complete_many(cls.Testsome, requests, statuses)

    get_status = _native.RequestBase.Get_status
    get_status_any = _native.RequestBase.Get_status_any
    get_status_all = _native.RequestBase.Get_status_all
    get_status_some = _native.RequestBase.Get_status_some


@public
class Prequest(Request, _native.PrequestBase):
    """A persistent or partitioned request."""

    __slots__ = ()

    def __new__(cls, request: Request | None = None) -> "Self":
        if isinstance(request, Grequest):
            raise TypeError("request: a generalised request is not persistent")
        return super().__new__(cls, request)


@dataclass
class _Callbacks:
    query: Callable[[Status], object]
    free: Callable[[], object]
    cancel: Callable[[bool], object]


_callbacks: Tokens[_Callbacks] = Tokens()


def _query(token: int, address: int) -> int:
    status = Status()
    code = as_error_code(lambda: _callbacks[token].query(status))
    if address:
        buffer.fromaddress(address, STATUS_BYTES)[:] = status.tomemory()
    return code


def _free(token: int) -> int:
    code = as_error_code(_callbacks[token].free)
    _callbacks.take_back(token)
    return code


def _cancel(token: int, is_complete: int) -> int:
    return as_error_code(lambda: _callbacks[token].cancel(bool(is_complete)))


_ENTRY_POINTS = (
    ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_size_t, ctypes.c_size_t)(_query),
    ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_size_t)(_free),
    ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_size_t, ctypes.c_int)(_cancel),
)


@public
class Grequest(Request, _native.GrequestBase):
    """A request that the program completes itself."""

    __slots__ = ()

    def __new__(cls, request: Request | None = None) -> "Self":
        if isinstance(request, Prequest):
            raise TypeError("request: a persistent request is not a generalised one")
        return super().__new__(cls, request)

    @classmethod
    def Start(
        cls,
        query_fn: Callable[..., None] | None = None,
        free_fn: Callable[..., None] | None = None,
        cancel_fn: Callable[..., None] | None = None,
        args: tuple[Any, ...] | None = None,
        kwargs: dict[str, Any] | None = None,
    ) -> "Self":
        """Starts a request. Each function gets ``args`` and ``kwargs`` after MPI's arguments."""

        def call(function: Callable[..., None] | None, *first: object) -> None:
            if function:
                function(*first, *(args or ()), **(kwargs or {}))

        token = _callbacks.lend(
            _Callbacks(*(partial(call, f) for f in (query_fn, free_fn, cancel_fn)))
        )
        query, free, cancel = map(address_of, _ENTRY_POINTS)
        request = cls._start(query, free, cancel, token)
        request._kept = Outcome()
        request.tohandle()  # it is the program's to complete, so it must never be collected
        return request

    def Free(self) -> None:
        """Gives up the request. Its free function runs once it is complete."""
        self._free()

    def complete(self, obj: Any = None) -> None:
        """Completes the request with the object that ``wait`` is to return."""
        if self._kept is not None:
            self._kept.value = obj
        self.Complete()
