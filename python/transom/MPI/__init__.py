"""MPI with the names, arguments and defaults of ``mpi4py.MPI``. Importing it starts MPI."""

# The library must be loaded before the extension module.
from .. import _library as _library

# isort: split
from .._native import *
from . import (  # noqa: F401 (each adds methods to the classes)
    _attributes,
    _buffers,
    _communicators,
    _datatype,
    _errhandler,
    _handle,
    _info,
    _object_collectives,
    _object_messages,
    _object_reductions,
    _op,
    _processes,
    _requests,
    _status,
)
from ._allocation import *
from ._datarep import *
from ._environment import *
from ._environment import start as _start
from ._exception import *
from ._pickling import *

_start()
