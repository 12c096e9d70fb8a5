"""The executors, which differ in where their workers come from."""

import concurrent.futures
import itertools
import os
import threading
import time
import warnings
import weakref
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, as_completed
from contextlib import AbstractContextManager, closing, nullcontext
from functools import partial
from typing import Any, ClassVar, TypeVar

from .. import MPI
from ..typing import Self
from . import _serving, _workers
from ._dispatching import Dispatcher
from ._workers import Workers

_Value = TypeVar("_Value")
_Future = concurrent.futures.Future

_TRUTH = {
    **dict.fromkeys(("1", "true", "yes", "y", "on"), True),
    **dict.fromkeys(("", "0", "false", "no", "n", "off"), False),
}


def _default_size() -> int:
    if text := os.environ.get("MPI4PY_FUTURES_MAX_WORKERS", "").strip():
        if not text.isdecimal() or int(text) == 0:
            raise ValueError(f"MPI4PY_FUTURES_MAX_WORKERS is {text!r}, not a positive integer")
        return int(text)
    universe: int = MPI.COMM_WORLD.Get_attr(MPI.UNIVERSE_SIZE) or 0
    return max(universe - MPI.COMM_WORLD.size, 1)


def _uses_pkl5_by_default() -> bool:
    text = os.environ.get("MPI4PY_FUTURES_USE_PKL5", "").strip()
    if text.lower() not in _TRUTH:
        message = f"MPI4PY_FUTURES_USE_PKL5 is {text!r}, which is neither true nor false"
        warnings.warn(message, RuntimeWarning, stacklevel=2)
    return _TRUTH.get(text.lower(), False)


def _run_chunk(fn: Callable[..., _Value], chunk: list[Any]) -> list[_Value]:
    return [fn(*arguments) for arguments in chunk]


class MPIPoolExecutor(Executor):
    """Runs calls on processes that it spawns when it is first used."""

    Future = concurrent.futures.Future
    _shared: ClassVar[Workers | None] = None
    """The workers of every executor under ``python -m transom.futures``."""

    def __init__(
        self,
        max_workers: int | None = None,
        initializer: Callable[..., object] | None = None,
        initargs: Iterable[Any] = (),
        **kwargs: Any,
    ) -> None:
        """Each worker first calls ``initializer(*initargs)``. docs/python.md has the options."""
        if max_workers is not None and max_workers <= 0:
            raise ValueError(f"max_workers: {max_workers} is not positive")
        if initializer is not None and not callable(initializer):
            raise TypeError(f"initializer: a {type(initializer).__name__} is not callable")
        self._size, self._options = max_workers, kwargs
        self._first: list[_serving.Call] = [partial(initializer, *initargs)] if initializer else []
        self._lock = threading.Lock()
        self._dispatcher: Dispatcher | None = None
        self._is_shut_down = False

    def _provider(self) -> Callable[[], AbstractContextManager[Workers]]:
        """The function runs on another thread, and must not keep the executor alive."""
        _serving.require_main_imported()
        if not isinstance(self._shared, _workers.Threads):
            self._first.insert(0, _serving.Setup.of_this_process(self._options))
        if shared := self._shared:
            return lambda: nullcontext(shared)
        size, options = self._size or _default_size(), self._options
        return lambda: closing(_workers.spawn(size, options))

    def _started(self) -> Dispatcher:
        """Needs the lock."""
        if self._is_shut_down:
            raise RuntimeError("the executor has been shut down")
        if self._dispatcher is None:
            if (uses_pkl5 := self._options.get("use_pkl5")) is None:
                uses_pkl5 = _uses_pkl5_by_default()
            tag = _serving.OUT_OF_BAND if uses_pkl5 else _serving.PLAIN
            self._dispatcher = Dispatcher(self._provider(), self._first, tag)
            weakref.finalize(self, self._dispatcher.close).atexit = False
        return self._dispatcher

    def bootup(self, wait: bool = True) -> Self:
        """Starts the workers, if they have not started."""
        with self._lock:
            dispatcher = self._started()
        if wait:
            dispatcher.ready.wait()
        return self

    @property
    def num_workers(self) -> int:
        """The number of workers, which this starts. It is 0 after a shutdown or a failure."""
        with self._lock:
            if self._is_shut_down:
                return 0
            dispatcher = self._started()
        dispatcher.ready.wait()
        return dispatcher.size

    _max_workers = num_workers  # Dask reads this

    def submit(self, fn: Callable[..., _Value], /, *args: Any, **kwargs: Any) -> _Future[_Value]:
        """Has a worker call ``fn(*args, **kwargs)``."""
        future: _Future[_Value] = self.Future()
        with self._lock:
            self._started().submit(future, partial(fn, *args, **kwargs))
        return future

    def map(
        self,
        fn: Callable[..., _Value],
        *iterables: Iterable[Any],
        timeout: float | None = None,
        chunksize: int = 1,
        buffersize: int | None = None,
        unordered: bool = False,
    ) -> Iterator[_Value]:
        """Like ``starmap``, with an iterable for each argument."""
        arguments = zip(*iterables, strict=False)
        return self.starmap(fn, arguments, timeout, chunksize, buffersize, unordered)

    def starmap(
        self,
        fn: Callable[..., _Value],
        iterable: Iterable[Any],
        timeout: float | None = None,
        chunksize: int = 1,
        buffersize: int | None = None,
        unordered: bool = False,
    ) -> Iterator[_Value]:
        """Gives ``fn(*item)`` for each item: in order, or if ``unordered`` as each is ready.

        A worker gets ``chunksize`` items at a time. All chunks are submitted at once, or only
        ``buffersize`` ahead of the results. ``timeout`` counts from this call.
        """
        if chunksize < 1 or (buffersize is not None and buffersize < 1):
            raise ValueError("chunksize and buffersize must be positive")
        if buffersize is not None and unordered:
            raise ValueError("buffersize needs the results in order")
        deadline = time.monotonic() + (timeout or 0)
        items = iter(iterable)
        chunks = iter(lambda: list(itertools.islice(items, chunksize)), [])
        unsubmitted = (self.submit(_run_chunk, fn, chunk) for chunk in chunks)
        futures = deque(itertools.islice(unsubmitted, buffersize))

        def time_left() -> float | None:
            return None if timeout is None else deadline - time.monotonic()

        def results() -> Iterator[_Value]:
            try:
                if unordered:
                    unread = set(futures)
                    futures.clear()
                    try:
                        for future in as_completed(unread, time_left()):
                            unread.discard(future)
                            yield from future.result()
                    finally:
                        futures.extend(unread)
                while futures:
                    values = futures[0].result(time_left())
                    futures.popleft()
                    futures.extend(itertools.islice(unsubmitted, 1))
                    yield from values
            finally:
                for future in futures:
                    future.cancel()

        return results()

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """Lets the workers go once the calls have run. It can cancel those that have not begun."""
        with self._lock:
            self._is_shut_down = True
        if dispatcher := self._dispatcher:
            dispatcher.close()
            if cancel_futures:
                dispatcher.cancel()
            if wait:
                dispatcher.join()


class ProcessPoolExecutor(MPIPoolExecutor):
    """An ``MPIPoolExecutor`` under the name that ``concurrent.futures`` uses."""


class ThreadPoolExecutor(MPIPoolExecutor):
    """Has the methods of an ``MPIPoolExecutor``, but its workers are threads."""

    def _provider(self) -> Callable[[], AbstractContextManager[Workers]]:
        size = self._size or len(os.sched_getaffinity(0))
        return lambda: closing(_workers.Threads(size))


class _Borrowing(MPIPoolExecutor):
    """Its workers run the same program as this process, so they need no set-up."""

    _borrowed: Workers

    def _provider(self) -> Callable[[], AbstractContextManager[Workers]]:
        borrowed = self._borrowed
        return lambda: nullcontext(borrowed)


class MPICommExecutor:
    """A collective block in which one rank has an executor, and the others are its workers.

    They get None, once the root has left the block. A rank that is alone works in a thread.
    """

    def __init__(self, comm: MPI.Intracomm | None = None, root: int = 0, **kwargs: Any) -> None:
        self._comm = MPI.COMM_WORLD if comm is None else comm
        if self._comm.Is_inter():
            raise ValueError("comm: it must be an intracommunicator")
        if not 0 <= root < self._comm.size:
            raise ValueError(f"root: {root} is not one of the {self._comm.size} ranks")
        self._root, self._options = root, kwargs
        self._executor: MPIPoolExecutor | None = None

    def __enter__(self) -> MPIPoolExecutor | None:
        if self._executor is not None:
            raise RuntimeError("this block has already been entered")
        if MPIPoolExecutor._shared and self._comm == MPI.COMM_WORLD:
            self._executor = MPIPoolExecutor(**self._options)
            return self._executor
        executor = _Borrowing(**self._options)
        if workers := _workers.split(self._comm, self._root):
            executor._borrowed, self._executor = workers, executor
        return self._executor

    def __exit__(self, *_: object) -> None:
        executor, self._executor = self._executor, None
        if executor:
            executor.shutdown()
        if isinstance(executor, _Borrowing):
            executor._borrowed.close()
