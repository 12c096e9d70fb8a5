"""Emits ``mpi.h`` and the exported functions of the C shim."""

from ..model import Api
from .entry_points import chapter_files
from .header import header


def emit(api: Api) -> dict[str, str]:
    return {"include/mpi.h": header(api), **chapter_files(api)}
