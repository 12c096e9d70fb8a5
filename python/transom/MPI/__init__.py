"""MPI with the names, arguments and defaults of ``mpi4py.MPI``. Importing it starts MPI."""

# The library comes first, and a predefined object exists only once its class does.
from .. import _library as _library

# isort: split
from ._allocation import *
from ._buffers import *
from ._communicators import *
from ._datatype import *
from ._environment import *
from ._errhandler import *
from ._exception import *
from ._group import *
from ._info import *
from ._intracomm import *
from ._message import *
from ._op import *
from ._pickling import *
from ._requests import *
from ._send_buffer import *
from ._session import *
from ._status import *
from ._topologies import *
from ._win import *

# isort: split
from .._native import *
from ._aliases import *
from ._environment import start as _start

_start()
