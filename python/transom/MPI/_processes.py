"""Starting more processes."""

from collections.abc import Sequence
from itertools import islice

from .._native import INFO_NULL, SUCCESS, Info, Intercomm, Intracomm
from ..typing import Text
from ._extending import extends


@extends(Intracomm)
class _Spawning(Intracomm):
    def Spawn(
        self,
        command: Text | None,
        args: Sequence[Text] | None = None,
        maxprocs: int = 1,
        info: Info = INFO_NULL,
        root: int = 0,
        errcodes: list[int] | None = None,
    ) -> Intercomm:
        """Starts ``maxprocs`` copies of a program. Only the root's arguments count."""
        is_root = self.rank == root
        arguments = (command, args, maxprocs, info) if is_root else (None, None, 0, INFO_NULL)
        children, codes = self._spawn(*arguments, root)
        if errcodes is not None:
            errcodes[:] = codes if is_root else [SUCCESS] * children.remote_size
        return children

    def Spawn_multiple(
        self,
        command: Sequence[Text] | None,
        args: Sequence[Sequence[Text] | None] | None = None,
        maxprocs: Sequence[int] | int | None = None,
        info: Sequence[Info] | Info = INFO_NULL,
        root: int = 0,
        errcodes: list[list[int]] | None = None,
    ) -> Intercomm:
        """Starts several programs as one job. One count or info object stands for all."""
        if self.rank == root and (command is None or isinstance(command, str | bytes)):
            raise ValueError(f"command: expected a sequence of programs, not {command!r}")
        maxprocs = 1 if maxprocs is None else maxprocs
        counts = [maxprocs] * len(command or ()) if isinstance(maxprocs, int) else list(maxprocs)
        if self.rank == root and command is not None:
            args = [None] * len(command) if args is None else args
            infos = [info] * len(command) if isinstance(info, Info) else info
            for name, items in (("args", args), ("maxprocs", counts)):
                if len(items) != len(command):
                    raise ValueError(f"{name}: expected {len(command)} items, not {len(items)}")
            children, codes = self._spawn_multiple(command, args, counts, infos, root)
        else:
            children, _ = self._spawn_multiple(None, [], [], [], root)
            codes = [SUCCESS] * children.remote_size
        if errcodes is not None:
            remaining = iter(codes)
            errcodes[:] = [list(islice(remaining, count)) for count in counts or [len(codes)]]
        return children
