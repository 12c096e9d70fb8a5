"""Settles which MPI library the extension module calls, before that is imported."""

import ctypes
import importlib.util
import os

_SETTING = "TRANSOM_MPI_LIBRARY"
_SONAME = "libmpi_abi.so.1"


def _load(path: str) -> None:
    try:
        library = ctypes.CDLL(path, os.RTLD_GLOBAL)
    except OSError as error:
        raise ImportError(f"{_SETTING}: {error}") from None
    # The extension module asks for the library by this name, and gets the one already loaded.
    try:
        is_in_place = ctypes.CDLL(_SONAME, os.RTLD_NOLOAD)._handle == library._handle
    except OSError:
        is_in_place = False
    if not is_in_place:
        raise ImportError(f"{_SETTING}: {path} is not a {_SONAME}, or another is already loaded")


if _path := os.environ.get(_SETTING, "").strip():
    _load(_path)

# Under mpiexec --abi, the MPI names that the whole process sees have another ABI.
if hasattr(ctypes.CDLL(None), "MPI_File_c2f") and (
    _module := importlib.util.find_spec("transom._native")
):
    ctypes.CDLL(_module.origin, os.RTLD_DEEPBIND)
