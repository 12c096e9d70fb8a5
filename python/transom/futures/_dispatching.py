"""One executor's queue of calls, and the thread that gives them to idle workers."""

import atexit
import os
import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future
from contextlib import AbstractContextManager
from typing import Any

from ._serving import Call
from ._workers import Workers

_alive: set["Dispatcher"] = set()


class Dispatcher:
    def __init__(
        self, provide: Callable[[], AbstractContextManager[Workers]], first: list[Call], tag: int
    ) -> None:
        """Every worker runs the ``first`` calls before any other."""
        self.size = 0
        """The number of workers, once they are ready."""
        self.ready = threading.Event()
        self._tag = tag
        self._queue: deque[tuple[Future[Any], Call]] = deque()
        self._unfinished: set[Future[Any]] = set()
        self._changed = threading.Condition()
        self._is_closed = False
        self._failure: BaseException | None = None
        self._thread = threading.Thread(target=self._run, args=(provide, first), daemon=True)
        _alive.add(self)
        self._thread.start()

    def submit(self, future: Future[Any], call: Call) -> None:
        with self._changed:
            if self._failure is not None:
                raise self._broken()
            if self._is_closed:
                raise RuntimeError("the executor was shut down when the program began to exit")
            self._queue.append((future, call))
            self._changed.notify()

    def close(self) -> None:
        """The calls in the queue still run."""
        with self._changed:
            self._is_closed = True
            self._changed.notify()

    def cancel(self) -> None:
        for future in self._drain():
            future.cancel()
            future.set_running_or_notify_cancel()

    def join(self) -> None:
        self._thread.join()

    def _drain(self) -> list[Future[Any]]:
        with self._changed:
            futures = [future for future, _ in self._queue]
            self._queue.clear()
        return futures

    def _broken(self) -> BrokenExecutor:
        error = BrokenExecutor(f"the workers could not start: {self._failure!r}")
        error.__cause__ = self._failure
        return error

    def _run(
        self, provide: Callable[[], AbstractContextManager[Workers]], first: list[Call]
    ) -> None:
        try:
            with provide() as workers:
                for call in first:
                    workers.run_on_all(call)
                self.size = workers.size
                self.ready.set()
                while self._dispatch_one(workers):
                    pass
                with self._changed:
                    self._changed.wait_for(lambda: not self._unfinished)
        except BaseException as error:
            with self._changed:
                self._failure = error
            for future in self._drain():
                if future.set_running_or_notify_cancel():
                    future.set_exception(self._broken())
        finally:
            self.size = 0
            self.ready.set()
            _alive.discard(self)

    def _dispatch_one(self, workers: Workers) -> bool:
        with self._changed:
            self._changed.wait_for(lambda: self._queue or self._is_closed)
            if not self._queue:
                return False
        # The call stays in the queue, where it can be cancelled, until a worker is free.
        worker = workers.idle.get()
        with self._changed:
            while self._queue:
                future, call = self._queue.popleft()
                if future.set_running_or_notify_cancel():
                    self._unfinished.add(future)
                    break
            else:
                workers.idle.put(worker)
                return True
        future.add_done_callback(self._finish)
        workers.start(worker, future, call, self._tag)
        return True

    def _finish(self, future: Future[Any]) -> None:
        with self._changed:
            self._unfinished.discard(future)
            if self._is_closed:
                self._changed.notify()


@atexit.register
def finish_all() -> None:
    """A program ends only when the calls that it submitted have."""
    for dispatcher in list(_alive):
        dispatcher.close()
        dispatcher.join()


os.register_at_fork(after_in_child=_alive.clear)
