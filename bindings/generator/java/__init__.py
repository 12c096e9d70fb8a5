"""Emits the Java sources of the package ``mpi``, and the list of calls for SWIG to wrap."""

import re
from pathlib import Path

from ..model import Api
from . import constants, families
from .method import MethodWriter
from .swig import call_list
from .table import load_methods

_SOURCES = Path(__file__).parents[3] / "java" / "src" / "mpi"
_MARKER = "  // The generator adds its members here.\n"


def emit(api: Api) -> dict[str, str]:
    members = families.members()
    members["MPI"].insert(0, constants.public_constants(api))
    for method in load_methods(api):
        members[method.owner].append(MethodWriter(method).text())

    classes = {"Abi": constants.abi_class(api), **families.classes()}
    for path in sorted(_SOURCES.glob("*.java")):
        text = path.read_text(encoding="utf-8")
        generated = members.pop(path.stem, [])
        if bool(generated) != (_MARKER in text):
            raise ValueError(f"{path}: has {len(generated)} generated members, against its marker")
        classes[path.stem] = text.replace(_MARKER, "\n".join(generated))
    if members:
        raise ValueError(f"no source file for the classes {sorted(members)}")

    used = set(re.findall(r"\bNative\.(MPIX?_\w+)", "".join(classes.values())))
    files = {f"src/mpi/{name}.java": text for name, text in classes.items()}
    return {"calls.i": call_list(api, used), **files}
