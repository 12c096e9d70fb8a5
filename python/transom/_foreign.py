"""Other packages' objects that a ``Window`` takes: mpi4py's handles, and DLPack arrays."""

import importlib
import sys
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from . import MPI, _native

_Handle = TypeVar("_Handle", MPI.Intracomm, MPI.Info)


def own_handle(given: object, cls: type[_Handle], name: str) -> _Handle:
    if isinstance(given, cls):
        return given
    theirs = sys.modules.get("mpi4py.MPI")
    if theirs is None or not isinstance(given, getattr(theirs, cls.__name__)):
        raise TypeError(f"{name}: expected an MPI.{cls.__name__}, not {type(given).__name__}")
    # A handle means nothing to another library.
    version = theirs.Get_library_version().rstrip("\0")
    if version != MPI.Get_library_version():
        raise ValueError(
            f"{name}: mpi4py runs on another MPI library ({version.splitlines()[0]}); "
            "use mpiexec --abi, or build it with Transom's mpicc"
        )
    if theirs.COMM_WORLD.handle == MPI.COMM_WORLD.handle:
        return cls.fromhandle(given.handle)
    # It has another MPI's ABI. bindings/foreign/README.md gives the numbers of its handles.
    for constant in ("COMM_WORLD", "COMM_SELF", "INFO_NULL", "INFO_ENV"):
        if given == getattr(theirs, constant):
            return cls.fromhandle(getattr(MPI, constant).handle)
    number = given.py2f()
    return cls.fromhandle(max(number, ~number))


def _dtype_of(code: str) -> np.dtype[Any]:
    if code == "\0":
        raise TypeError("array: its items are not numbers that NumPy has")
    if code != "y":
        return np.dtype(code)
    try:
        scalar: type[np.generic] = importlib.import_module("ml_dtypes").bfloat16
    except ImportError:
        raise TypeError("array: NumPy has bfloat16 only with the package ml_dtypes") from None
    return np.dtype(scalar)


def as_array(given: Any) -> NDArray[Any]:
    """A view. ``numpy.from_dlpack`` lacks bfloat16, and makes older producers' arrays read-only."""
    if isinstance(given, np.ndarray):
        return given
    if not hasattr(given, "__dlpack__"):
        raise TypeError(f"array: expected a NumPy or DLPack array, not {type(given).__name__}")
    memory, code, shape, is_in_c_order = _native.view_tensor(given, "array")
    return np.ndarray(
        shape, _dtype_of(code), np.asarray(memoryview(memory)), order="C" if is_in_c_order else "F"
    )
