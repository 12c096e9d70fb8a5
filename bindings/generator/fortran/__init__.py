"""Emits ``mpi_f08``, ``use mpi``, ``mpif.h`` and the stubs that all three call."""

from ..model import Api
from .modules import interface_files
from .stubs import stub_files


def emit(api: Api) -> dict[str, str]:
    return {**interface_files(api), **stub_files(api)}
