"""Loads the MPI library that ``TRANSOM_MPI_LIBRARY`` names, in place of the package's own."""

import ctypes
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
