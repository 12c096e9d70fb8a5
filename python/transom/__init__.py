"""An MPI built around one-sided communication.

``from transom import MPI`` starts MPI and offers mpi4py's interface. ``transom.Window`` is a
window as a NumPy array. Importing ``transom`` alone starts nothing.
"""

from typing import TYPE_CHECKING

from ._options import rc

if TYPE_CHECKING:
    from . import MPI
    from .remote import Remote
    from .window import Window
else:

    def __getattr__(name: str) -> object:
        from importlib import import_module

        if name == "MPI":
            return import_module(".MPI", __name__)
        if name in ("Remote", "Window"):
            return getattr(import_module(f".{name.lower()}", __name__), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


__all__ = ["MPI", "Remote", "Window", "rc"]
