"""Which epochs a ``Window`` has open, and so when its operations complete."""

import threading
from collections.abc import Callable
from typing import Any

from . import MPI


class Epochs:
    def __init__(self, win: MPI.Win) -> None:
        self.win = win
        self.locked: dict[int, int] = {}
        """The thread that holds the lock on each rank."""
        self.is_all_locked = False
        self.is_active = False
        """In a fence or access epoch, whose end completes the operations."""
        # MPI lets a process hold one lock on a target, so threads take turns.
        self._turns: dict[int, threading.RLock] = {}

    def turn(self, rank: int) -> "threading.RLock":
        return self._turns.get(rank) or self._turns.setdefault(rank, threading.RLock())

    def run(self, rank: int, operation: Callable[..., None], *arguments: Any) -> None:
        """Completes the operation too, unless the epoch's end will."""
        if self.is_active:
            operation(*arguments)
        elif self.is_all_locked or self.locked.get(rank) == threading.get_ident():
            operation(*arguments)
            self.win.Flush(rank)
        else:
            with self.turn(rank):
                self.win.Lock(rank, MPI.LOCK_SHARED)
                try:
                    operation(*arguments)
                finally:
                    self.win.Unlock(rank)

    def require_results(self, what: str) -> None:
        if self.is_active:
            raise RuntimeError(
                f"{what} needs its result at once, but in a fence or access block results arrive "
                "only at the block's end: use read(key, out), or a lock"
            )
