"""A worker's side: it runs one call at a time, and answers each."""

import importlib.machinery
import importlib.util
import os
import sys
import threading
import traceback
import types
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .. import MPI
from ..util import pkl5

Call = Callable[[], Any]

# A message's tag says what it holds, and so how it is pickled.
PLAIN, OUT_OF_BAND, STOP = range(3)

# The ``__name__`` of the main script in a worker.
MAIN_NAME = "__worker__"

_this_thread = threading.local()


def get_comm_workers() -> MPI.Intracomm:
    """In a call that a worker runs, gives the communicator of the pool's workers."""
    comm: MPI.Intracomm | None = getattr(_this_thread, "workers", None)
    if comm is None:
        raise RuntimeError("get_comm_workers works only in a call that a worker runs")
    return comm


@contextmanager
def working_among(workers: MPI.Intracomm) -> Iterator[None]:
    outer, _this_thread.workers = getattr(_this_thread, "workers", None), workers
    try:
        yield
    finally:
        _this_thread.workers = outer


def for_tag(comm: MPI.Intercomm, tag: int) -> MPI.Intercomm:
    return pkl5.Intercomm(comm) if tag == OUT_OF_BAND else comm


def _answer(comm: MPI.Intercomm, tag: int) -> None:
    """The answer is a result and None, or an exception and its traceback."""
    try:
        comm.send((comm.recv(source=0, tag=tag)(), None), 0, tag)
    except BaseException as error:
        trace = traceback.format_exc()
        try:
            comm.send((error, trace), 0, tag)
        except Exception:
            comm.send((RuntimeError(f"{error!r} cannot be pickled"), trace), 0, tag)


def serve(comm: MPI.Intercomm, workers: MPI.Intracomm) -> None:
    """Runs the calls of the one process in the remote group, until that says to stop."""
    status = MPI.Status()
    with working_among(workers):
        while comm.Probe(0, MPI.ANY_TAG, status) and status.tag != STOP:
            _answer(for_tag(comm, status.tag), status.tag)
    comm.Recv(None, 0, STOP)


def serve_parent() -> None:
    """The main function of a spawned worker."""
    parent = MPI.Comm.Get_parent()
    serve(parent, MPI.COMM_WORLD)
    parent.Disconnect()


def require_main_imported() -> None:
    if getattr(_this_thread, "is_importing_main", False):
        raise RuntimeError(
            "a worker that imports the main script cannot start workers of its own: "
            'put that code under `if __name__ == "__main__":`'
        )


@dataclass
class Setup:
    """The call that makes a worker like the process that it works for."""

    path: list[str]
    argv: list[str]
    directory: str
    environment: Mapping[str, str]
    variables: Mapping[str, Any]
    main_module: str | None = None
    main_file: str | None = None

    @classmethod
    def of_this_process(cls, options: Mapping[str, Any]) -> "Setup":
        main = sys.modules[MAIN_NAME] = sys.modules["__main__"]
        setup = cls(
            [*sys.path, *map(os.fspath, options.get("path") or ())],
            sys.argv,
            os.fspath(options.get("wdir") or Path.cwd()),
            dict(options.get("env") or ()),
            dict(options.get("globals") or ()),
        )
        if options.get("main", True):
            setup.main_module = getattr(main.__spec__, "name", None)
            if Path(file := getattr(main, "__file__", "")).is_file():
                setup.main_file = str(Path(file).absolute())
        return setup

    def __call__(self) -> None:
        sys.path[:], sys.argv[:] = self.path, self.argv
        os.environ.update(self.environment)
        os.chdir(self.directory)
        is_first = MAIN_NAME not in sys.modules
        main = sys.modules.setdefault(MAIN_NAME, types.ModuleType(MAIN_NAME))
        vars(main).update(self.variables)
        if is_first:
            self._import_main(main)

    def _import_main(self, main: types.ModuleType) -> None:
        if self.main_module == "__main__":  # of a folder or a zip file
            main.__spec__ = importlib.machinery.PathFinder.find_spec("__main__", self.path[:1])
        elif self.main_module:
            main.__spec__ = importlib.util.find_spec(self.main_module)
        sys.modules["__main__"] = main
        if spec := main.__spec__:
            main.__file__, main.__package__ = spec.origin, spec.parent
            code = spec.loader.get_code(spec.name)  # type: ignore[union-attr]
        elif self.main_file:
            main.__file__ = self.main_file
            code = compile(Path(self.main_file).read_bytes(), self.main_file, "exec")
        else:
            return
        _this_thread.is_importing_main = True
        try:
            exec(code, vars(main))
        finally:
            _this_thread.is_importing_main = False
