"""The workers of a pool, as the process that gives them calls sees them. Nothing here polls."""

import subprocess
import sys
import threading
from abc import ABC, abstractmethod
from collections.abc import Mapping
from concurrent.futures import Future
from queue import SimpleQueue
from typing import Any

from .. import MPI
from . import _serving
from ._serving import Call


class RemoteTraceback(Exception):
    """The ``__cause__`` of an exception from a worker."""


class Workers(ABC):
    """Several executors may share them."""

    def __init__(self, size: int) -> None:
        self.size = size
        self.idle: SimpleQueue[int] = SimpleQueue()
        self._taking_all = threading.Lock()
        for worker in range(size):
            self.idle.put(worker)

    @abstractmethod
    def start(self, worker: int, future: Future[Any], call: Call, tag: int) -> None:
        """Has a worker from ``idle`` run the call. It goes back there when the call ends."""

    @abstractmethod
    def close(self) -> None:
        """Waits for the calls that are running, and lets the workers go."""

    def take_all(self) -> list[int]:
        with self._taking_all:
            return [self.idle.get() for _ in range(self.size)]

    def run_on_all(self, call: Call) -> None:
        futures: dict[int, Future[Any]] = {worker: Future() for worker in self.take_all()}
        for worker, future in futures.items():
            self.start(worker, future, call, _serving.PLAIN)
        for future in futures.values():
            future.result()


class Threads(Workers):
    def __init__(self, size: int) -> None:
        super().__init__(size)
        self._calls = [SimpleQueue[tuple[Future[Any], Call] | None]() for _ in range(size)]
        self._threads = [
            threading.Thread(target=self._work, args=[i], daemon=True) for i in range(size)
        ]
        for thread in self._threads:
            thread.start()

    def _work(self, worker: int) -> None:
        with _serving.working_among(MPI.COMM_SELF):
            for future, call in iter(self._calls[worker].get, None):
                try:
                    result = call()
                except BaseException as error:
                    future.set_exception(error)
                else:
                    future.set_result(result)
                self.idle.put(worker)

    def start(self, worker: int, future: Future[Any], call: Call, tag: int) -> None:
        self._calls[worker].put((future, call))

    def close(self) -> None:
        for calls in self._calls:
            calls.put(None)
        for thread in self._threads:
            thread.join()


class Processes(Workers):
    """The remote group of an intercommunicator, which this object then owns."""

    def __init__(self, comm: MPI.Intercomm) -> None:
        super().__init__(comm.Get_remote_size())
        self._comm = comm
        self._running: dict[int, Future[Any]] = {}
        self._is_answer_due: SimpleQueue[bool] = SimpleQueue()
        self._collector = threading.Thread(target=self._collect, daemon=True)
        self._collector.start()

    def start(self, worker: int, future: Future[Any], call: Call, tag: int) -> None:
        self._running[worker] = future
        try:
            _serving.for_tag(self._comm, tag).send(call, worker, tag)
        except BaseException as error:  # it cannot be pickled
            self._end(worker).set_exception(error)
        else:
            self._is_answer_due.put(True)

    def _end(self, worker: int) -> Future[Any]:
        future = self._running.pop(worker)
        self.idle.put(worker)
        return future

    def _collect(self) -> None:
        while self._is_answer_due.get():
            self._collect_one()

    def _collect_one(self) -> None:
        status = MPI.Status()
        self._comm.Probe(MPI.ANY_SOURCE, MPI.ANY_TAG, status)
        worker, tag = status.source, status.tag
        try:
            value, trace = _serving.for_tag(self._comm, tag).recv(source=worker, tag=tag)
            if trace is not None:
                raise value from RemoteTraceback(f"in worker {worker}\n{trace}")
        except BaseException as error:
            self._end(worker).set_exception(error)
        else:
            self._end(worker).set_result(value)

    def close(self) -> None:
        for worker in self.take_all():
            self._comm.Send(None, worker, _serving.STOP)
        self._is_answer_due.put(False)
        self._collector.join()
        self._comm.Disconnect()


def spawn(count: int, options: Mapping[str, Any]) -> Processes:
    flags = subprocess._args_from_interpreter_flags()  # type: ignore[attr-defined]
    program = f"from {_serving.__name__} import serve_parent; serve_parent()"
    arguments = [*flags, *(options.get("python_args") or ()), "-c", program]
    info = MPI.Info.Create(options.get("mpi_info"))
    try:
        command = options.get("python_exe") or sys.executable
        return Processes(MPI.COMM_SELF.Spawn(command, arguments, count, info))
    finally:
        info.Free()


def split(comm: MPI.Intracomm, root: int) -> Workers | None:
    """Gives the root the other ranks as workers. At those, it returns when the root closes them."""
    if comm.size == 1:
        return Threads(1)
    is_root = comm.rank == root
    bridge, side = comm.Dup(), comm.Split(is_root, comm.rank)
    link = side.Create_intercomm(0, bridge, int(root == 0) if is_root else root)
    bridge.Free()
    if not is_root:
        _serving.serve(link, side)
        link.Disconnect()
    side.Free()
    return Processes(link) if is_root else None
