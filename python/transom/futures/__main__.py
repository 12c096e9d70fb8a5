"""Runs a program on rank 0, with the other ranks as the workers of all its executors."""

import atexit
import pkgutil
import runpy
import sys
import types
from pathlib import Path

from .. import MPI
from . import _dispatching, _workers
from ._executors import MPIPoolExecutor

_USAGE = "usage: python -m transom.futures (FILE | -m MODULE | -c COMMAND | -) [ARGUMENT...]"


def _run(first: str, rest: list[str]) -> None:
    """The program stays ``__main__`` after its last line, since its calls may still be queued."""
    main = sys.modules["__main__"] = types.ModuleType("__main__")
    sys.argv[:] = [first, *rest]
    if first == "-m":
        sys.argv[:] = rest
        runpy._run_module_as_main(rest[0])  # type: ignore[attr-defined]
    elif first == "-c":
        del sys.argv[1]
        exec(compile(rest[0], "<string>", "exec"), vars(main))
    elif first == "-":
        exec(compile(sys.stdin.read(), "<stdin>", "exec"), vars(main))
    elif pkgutil.get_importer(first) is None:
        main.__file__, sys.path[0] = first, str(Path(first).resolve().parent)
        exec(compile(Path(first).read_bytes(), first, "exec"), vars(main))
    else:
        sys.path[0] = first
        runpy._run_module_as_main("__main__", False)  # type: ignore[attr-defined]


def _main() -> None:
    first, *rest = sys.argv[1:] or ["-m"]
    if first.startswith("-") and first != "-" and not (first in ("-m", "-c") and rest):
        sys.exit(_USAGE if MPI.COMM_WORLD.rank == 0 else 1)
    if workers := _workers.split(MPI.COMM_WORLD, 0):
        MPIPoolExecutor._shared = workers
        atexit.register(workers.close)
        atexit.register(_dispatching.finish_all)
        _run(first, rest)


if __name__ == "__main__":
    _main()
