"""Emits the page of supported functions: ``python -m generator docs ../docs``."""

import textwrap
from itertools import groupby

from ..model import Api, Function

_INTRODUCTION = """\
# Functions

<!-- Generated. In bindings/, run: python3 -m generator docs ../docs -->

The library exports every function of the MPI 5.0 standard ABI, each with a `PMPI_` twin.
{verdict}
A `+` marks a function that also has a large-count form, `_c`. The prefix `MPI_` is left out, and
`mpi.h` gives a one-line summary of each.

`mpi.h` also has inline code for names outside the ABI, unless `TRANSOM_ABI_ONLY` is defined:

- `MPI_Fint`, `MPI_F08_status`, and the `c2f`, `f2c` and `f08` conversions of handles and statuses.
- The functions that MPI 3.0 removed, such as `MPI_Address`, `MPI_Type_extent`, `MPI_Type_struct`
  and `MPI_Errhandler_set`. `MPI_LB` and `MPI_UB` are absent: use `MPI_Type_create_resized`.
"""
_TITLES = {
    "abi": "ABI",
    "file_io": "File I/O",
    "notified": "Notified one-sided",
    "one_sided": "One-sided",
    "point_to_point": "Point-to-point",
    "processes": "Dynamic processes",
}


def _section(title: str, functions: list[Function]) -> str:
    parts = [f"## {title}"]
    for chapter, members in groupby(functions, key=lambda function: function.chapter):
        names = ", ".join(
            f"`{function.name.removeprefix('MPI_')}`{'+' if function.has_large_form else ''}"
            for function in members
        )
        heading = _TITLES.get(chapter, chapter.replace("_", " ").capitalize())
        parts += [f"### {heading}", textwrap.fill(names, 100)]
    return "\n\n".join(parts) + "\n"


def emit(api: Api) -> dict[str, str]:
    supported = [f for f in api.functions if "unsupported" not in f.flags]
    unsupported = [f for f in api.functions if "unsupported" in f.flags]
    verdict = f"All {len(supported)} below work."
    sections = [_section("Supported", supported)]
    if unsupported:
        verdict = f"{len(unsupported)} of those below raise `MPI_ERR_UNSUPPORTED_OPERATION`."
        sections.append(_section("Unsupported", unsupported))
    introduction = _INTRODUCTION.format(verdict=verdict)
    return {"functions.md": "\n".join((introduction, *sections))}
