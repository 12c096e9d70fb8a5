"""Counters and locks that the processes of a communicator share.

Making and freeing one is collective. A lock belongs to a process, not to one of its threads.
"""

from array import array
from collections.abc import Callable
from typing import Any, Literal, TypeVar

from .. import MPI
from ..typing import Self

__all__ = ["Condition", "Counter", "Mutex", "Semaphore", "Sequential"]

_Result = TypeVar("_Result")
_NOBODY = -1
_QUEUED, _GRANTED, _NOTIFIED = range(3)


class _Words:
    """Numbers at one rank, which every rank changes atomically."""

    def __init__(
        self, words: "array[Any]", comm: MPI.Intracomm, info: MPI.Info, root: int = 0
    ) -> None:
        self._typecode, self._root = words.typecode, root
        initial = words.tobytes() if comm.rank == root else b""
        self._win = MPI.Win.Allocate(len(initial), words.itemsize, info, comm)
        self._win.Lock_all(MPI.MODE_NOCHECK)
        self._win.tomemory()[: len(initial)] = initial
        self._win.Sync()
        comm.Barrier()

    def require_alive(self) -> None:
        if not self._win:
            raise RuntimeError("the object has been freed")

    def _fetch(self, operation: Callable[..., None], operands: list[Any], *rest: object) -> Any:
        self.require_alive()
        buffers = [array(self._typecode, [operand]) for operand in (*operands, 0)]
        operation(*buffers, self._root, *rest)
        self._win.Flush(self._root)
        return buffers[-1][0]

    def apply(self, op: MPI.Op, value: float, index: int = 0) -> Any:
        """Returns what the word held."""
        return self._fetch(self._win.Fetch_and_op, [value], index, op)

    def replace_if(self, expected: int, value: int) -> bool:
        return bool(self._fetch(self._win.Compare_and_swap, [value, expected]) == expected)

    def free(self) -> None:
        if self._win:
            self._win.Unlock_all()
            self._win.Free()


class Sequential:
    """A block that the ranks run one after another, in order."""

    def __init__(self, comm: MPI.Intracomm, tag: int = 0) -> None:
        self.comm = comm
        self.tag = tag

    def begin(self) -> None:
        """Waits until the rank before this one has ended the block."""
        if self.comm.rank > 0:
            self.comm.Recv(None, self.comm.rank - 1, self.tag)

    def end(self) -> None:
        """Lets the next rank begin."""
        if self.comm.rank + 1 < self.comm.size:
            self.comm.Send(None, self.comm.rank + 1, self.tag)

    def __enter__(self) -> Self:
        self.begin()
        return self

    def __exit__(self, *_: object) -> None:
        self.end()


class Counter:
    """An iterator of which each value goes to only one caller."""

    def __init__(
        self,
        start: int = 0,
        step: int = 1,
        *,
        typecode: str = "i",
        comm: MPI.Intracomm = MPI.COMM_SELF,
        info: MPI.Info = MPI.INFO_NULL,
        root: int = 0,
    ) -> None:
        self._step = step
        self._value = _Words(array(typecode, [start]), comm, info, root)

    def next(self, incr: int | None = None) -> int:
        """Gives the value, and adds ``incr`` or the step to it."""
        value: int = self._value.apply(MPI.SUM, self._step if incr is None else incr)
        return value

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> int:
        return self.next()

    def free(self) -> None:
        """Frees the counter, unless that was done before."""
        self._value.free()


class _Lock:
    acquire: Callable[..., bool]
    release: Callable[..., None]

    def __enter__(self) -> Self:
        self.acquire()
        return self

    def __exit__(self, *_: object) -> None:
        self.release()


class Mutex(_Lock):
    """A fair lock. It is an MCS queue whose links are messages, so a waiter sleeps."""

    def __init__(
        self,
        *,
        recursive: bool = False,
        comm: MPI.Intracomm = MPI.COMM_SELF,
        info: MPI.Info = MPI.INFO_NULL,
    ) -> None:
        self._is_recursive = recursive
        self._comm = comm.Dup()
        self._last = _Words(array("i", [_NOBODY]), comm, info)
        self._depth = 0

    def acquire(self, blocking: bool = True) -> bool:
        """Takes the lock, and tells whether it did."""
        if self.locked():
            if not self._is_recursive:
                raise RuntimeError("this process already holds the mutex")
        elif not blocking:
            if not self._last.replace_if(_NOBODY, self._comm.rank):
                return False
        elif (ahead := self._last.apply(MPI.REPLACE, self._comm.rank)) != _NOBODY:
            self._comm.Sendrecv(None, ahead, _QUEUED, None, ahead, _GRANTED)
        self._depth += 1
        return True

    def release(self) -> None:
        """Gives up the lock, or one level of it."""
        if not self.locked():
            raise RuntimeError("this process does not hold the mutex")
        self._depth -= 1
        if self._depth == 0 and not self._last.replace_if(self._comm.rank, _NOBODY):
            behind = MPI.Status()
            self._comm.Recv(None, MPI.ANY_SOURCE, _QUEUED, behind)
            self._comm.Send(None, behind.source, _GRANTED)

    def _release_wholly(self) -> int:
        """Returns how many times it was held."""
        depth = self._depth
        for _ in range(depth):
            self.release()
        return depth

    def locked(self) -> bool:
        """Tells whether this process holds the lock."""
        return self.count() > 0

    def count(self) -> int:
        """Gives the number of times that this process holds the lock."""
        self._last.require_alive()
        return self._depth

    def free(self) -> None:
        """Gives up the lock and frees it, unless that was done before."""
        self._release_wholly()
        self._last.free()
        self._comm.free()


class Condition(_Lock):
    """A condition variable, whose waiters wake in order."""

    def __init__(
        self,
        mutex: Mutex | None = None,
        *,
        recursive: bool = True,
        comm: MPI.Intracomm = MPI.COMM_SELF,
        info: MPI.Info = MPI.INFO_NULL,
    ) -> None:
        self._owns_mutex = mutex is None
        self._mutex = mutex or Mutex(recursive=recursive, comm=comm, info=info)
        self._comm = self._mutex._comm.Dup()
        # A ring of the waiting ranks, then how many have entered it, and how many have left.
        self._size = self._comm.size
        self._queue = _Words(array("q", [0] * (self._size + 2)), self._comm, info)

    def acquire(self, blocking: bool = True) -> bool:
        """Takes the mutex."""
        self._queue.require_alive()
        return self._mutex.acquire(blocking)

    def release(self) -> None:
        """Gives up the mutex."""
        self._queue.require_alive()
        self._mutex.release()

    def locked(self) -> bool:
        """Tells whether this process holds the mutex."""
        self._queue.require_alive()
        return self._mutex.locked()

    def _require_locked(self) -> None:
        if not self.locked():
            raise RuntimeError("this process does not hold the condition's mutex")

    def wait(self) -> Literal[True]:
        """Gives up the mutex until another process notifies this one."""
        self._require_locked()
        entered = self._queue.apply(MPI.SUM, 1, self._size)
        self._queue.apply(MPI.REPLACE, self._comm.rank, entered % self._size)
        depth = self._mutex._release_wholly()
        self._comm.Recv(None, MPI.ANY_SOURCE, _NOTIFIED)
        for _ in range(depth):
            self._mutex.acquire()
        return True

    def wait_for(self, predicate: Callable[[], _Result]) -> _Result:
        """Waits until the predicate's result is true, and returns it."""
        while not (result := predicate()):
            self.wait()
        return result

    def notify(self, n: int = 1) -> int:
        """Wakes up to ``n`` waiters, and returns how many."""
        self._require_locked()
        entered, left = (self._queue.apply(MPI.NO_OP, 0, self._size + i) for i in (0, 1))
        places = range(left, min(entered, left + n))
        self._queue.apply(MPI.SUM, len(places), self._size + 1)
        for place in places:
            self._comm.Send(None, self._queue.apply(MPI.NO_OP, 0, place % self._size), _NOTIFIED)
        return len(places)

    def notify_all(self) -> int:
        """Wakes all waiters, and returns how many."""
        return self.notify(self._size)

    def free(self) -> None:
        """Gives up the mutex and frees the condition, and the mutex too if it made that."""
        self._mutex._release_wholly()
        if self._owns_mutex:
            self._mutex.free()
        self._queue.free()
        self._comm.free()


class Semaphore(_Lock):
    """A number of permits. If it is ``bounded``, it never has more than at the start."""

    def __init__(
        self,
        value: int = 1,
        *,
        bounded: bool = True,
        comm: MPI.Intracomm = MPI.COMM_SELF,
        info: MPI.Info = MPI.INFO_NULL,
    ) -> None:
        if value < 0:
            raise ValueError(f"value: {value} is negative")
        self._initial, self._bounded = value, bounded
        self._counter = Counter(value, comm=comm, info=info)
        self._released = Condition(recursive=False, comm=comm, info=info)

    def acquire(self, blocking: bool = True) -> bool:
        """Takes a permit, and tells whether it did."""
        with self._released:
            while self._counter.next(0) == 0:
                if not blocking:
                    return False
                self._released.wait()
            self._counter.next(-1)
        return True

    def release(self, n: int = 1) -> None:
        """Gives back ``n`` permits."""
        if n < 1:
            raise ValueError(f"n: {n} is less than 1")
        with self._released:
            if self._bounded and self._counter.next(0) + n > self._initial:
                raise ValueError("the semaphore was released more often than it was acquired")
            self._counter.next(n)
            self._released.notify(n)

    def free(self) -> None:
        """Frees the semaphore, unless that was done before."""
        self._released.free()
        self._counter.free()
