"""A window as a NumPy array on each rank."""

import math
import mmap
import operator
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import MPI
from ._epochs import Epochs
from ._foreign import as_array, own_handle
from .MPI._allocation import allocate
from .remote import Remote
from .typing import Self, SupportsDLPack


def _require_plain(dtype: np.dtype[Any]) -> None:
    if dtype.hasobject or dtype.itemsize == 0:
        raise TypeError(f"dtype: a window cannot hold {dtype}, which is not plain bytes")


class Window:
    """An array on each rank of a communicator, which all the others can read and write.

    ``window.local`` is this rank's array, and ``window[rank]`` is any rank's. Making and freeing a
    window are collective. The ranks' shapes may differ, but not their dtypes.

    If an exception leaves a ``with`` block, the block skips whatever would wait for other ranks,
    since they may never come.
    """

    local: NDArray[Any]
    """It stays a valid array after the window is freed."""
    win: MPI.Win

    def __init__(
        self,
        shape: SupportsIndex | Iterable[SupportsIndex],
        dtype: DTypeLike = np.float64,
        comm: MPI.Intracomm = MPI.COMM_WORLD,
        info: MPI.Info = MPI.INFO_NULL,
    ) -> None:
        """Makes a window of zeros."""
        lengths = tuple(map(operator.index, shape if isinstance(shape, Iterable) else [shape]))
        if any(length < 0 for length in lengths):
            raise ValueError(f"shape: {lengths} has a negative length")
        dtype = np.dtype(dtype)
        _require_plain(dtype)
        nbytes = math.prod(lengths) * dtype.itemsize
        # Other ranks can map an allocation of a page or more.
        memory = allocate(max(nbytes, mmap.PAGESIZE))
        memory[:] = 0
        self._open(np.ndarray(lengths, dtype, np.asarray(memoryview(memory))), comm, info)

    @classmethod
    def over(
        cls,
        array: NDArray[Any] | SupportsDLPack,
        comm: MPI.Intracomm = MPI.COMM_WORLD,
        info: MPI.Info = MPI.INFO_NULL,
    ) -> Self:
        """Makes a window of an existing array in host memory, which is not copied."""
        array = as_array(array)
        _require_plain(array.dtype)
        if not (array.flags.c_contiguous and array.flags.writeable):
            raise ValueError("array: it must be writable and contiguous in C order")
        window = cls.__new__(cls)
        window._open(array, comm, info)
        return window

    def _open(self, array: NDArray[Any], comm: MPI.Intracomm, info: MPI.Info) -> None:
        comm, info = own_handle(comm, MPI.Intracomm, "comm"), own_handle(info, MPI.Info, "info")
        parts = comm.allgather((array.shape, array.dtype))
        for rank, (_, dtype) in enumerate(parts):
            if dtype != parts[0][1]:
                raise TypeError(f"dtype: it is {parts[0][1]} on rank 0, but {dtype} on rank {rank}")
        self.local = array
        self.rank = comm.Get_rank()
        self.shapes: list[tuple[int, ...]] = [shape for shape, _ in parts]
        """Of each rank's array."""
        memory = np.asarray(array).reshape(-1).view(np.uint8)
        self.win = MPI.Win.Create(memory, array.itemsize, info, comm)
        self._epochs = Epochs(self.win)
        self._remotes: dict[int, Remote] = {}

    @property
    def dtype(self) -> np.dtype[Any]:
        return self.local.dtype

    def __len__(self) -> int:
        """The number of ranks."""
        return len(self.shapes)

    def __getitem__(self, rank: SupportsIndex) -> Remote:
        rank = operator.index(rank)
        if not self.win:
            raise ValueError("the window has been freed")
        if rank not in self._remotes:
            if not 0 <= rank < len(self):
                raise IndexError(f"rank {rank} is not one of the window's {len(self)} ranks")
            self._remotes[rank] = Remote(self._epochs, rank, self.shapes[rank], self.local)
        return self._remotes[rank]

    def free(self) -> None:
        """Frees the window, unless that was done before."""
        if self.win:
            self.win.Free()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: object, *_: object) -> None:
        if error_type is None:
            self.free()

    def sync(self) -> None:
        """In a lock block, orders loads and stores on ``local`` with other ranks' operations."""
        self.win.Sync()

    @contextmanager
    def fence(self) -> Iterator[None]:
        """A collective block. When it ends, the operations of all ranks are complete."""
        self._require_no_active_block("fence")
        self.win.Fence()
        with self._active():
            yield
        self.win.Fence(MPI.MODE_NOSUCCEED)

    @contextmanager
    def lock(self, rank: int, shared: bool = False) -> Iterator[Remote]:
        """Locks one rank's array, and gives it. Other threads wait their turn for that rank."""
        remote = self[rank]
        self._require_no_active_block("lock")
        with self._epochs.turn(remote.rank):
            self.win.Lock(rank, MPI.LOCK_SHARED if shared else MPI.LOCK_EXCLUSIVE)
            self._epochs.locked[remote.rank] = threading.get_ident()
            try:
                yield remote
            finally:
                del self._epochs.locked[remote.rank]
                self.win.Unlock(rank)

    @contextmanager
    def lock_all(self) -> Iterator[None]:
        """Takes a shared lock on every rank's array, for all threads."""
        self._require_no_active_block("lock_all")
        self.win.Lock_all()
        self._epochs.is_all_locked = True
        try:
            yield
        finally:
            self._epochs.is_all_locked = False
            self.win.Unlock_all()

    @contextmanager
    def access(self, ranks: Iterable[int]) -> Iterator[None]:
        """A block of operations on these ranks, each of which must ``expose`` to this one."""
        self._require_no_active_block("access")
        with self._group(ranks) as group:
            self.win.Start(group)
        with self._active():
            yield
        self.win.Complete()

    @contextmanager
    def expose(self, ranks: Iterable[int]) -> Iterator[None]:
        """Opens ``local`` to these ranks. The block's end waits for their ``access`` blocks."""
        with self._group(ranks) as group:
            self.win.Post(group)
        yield
        self.win.Wait()

    def _require_no_active_block(self, what: str) -> None:
        if self._epochs.is_active:
            raise RuntimeError(f"{what} cannot be used inside a fence or access block")

    @contextmanager
    def _active(self) -> Iterator[None]:
        self._epochs.is_active = True
        try:
            yield
        finally:
            self._epochs.is_active = False

    @contextmanager
    def _group(self, ranks: Iterable[int]) -> Iterator[MPI.Group]:
        members = sorted({self[rank].rank for rank in ranks})
        everyone = self.win.Get_group()
        group = everyone.Incl(members)
        everyone.Free()
        try:
            yield group
        finally:
            group.free()
