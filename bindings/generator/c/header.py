"""Fills the template of ``mpi.h``."""

from itertools import permutations
from pathlib import Path
from string import Template

from ..kinds import KINDS
from ..model import Api, Constant
from .declarations import parameter_list, prototype

_TEMPLATE = Path(__file__).parents[2] / "c" / "mpi.h.in"
_ENUMERATIONS = ("MPI_T_cb_safety", "MPI_T_source_order")
_STATUS_TYPES = {"c": "MPI_Status", "f": "MPI_Fint", "f08": "MPI_F08_status"}
_TOOL_HANDLES = (
    "enum",
    "cvar_handle",
    "pvar_handle",
    "pvar_session",
    "event_registration",
    "event_instance",
)


def _types(api: Api) -> list[str]:
    handles = [kind.c_type for kind in KINDS.values() if kind.is_handle]
    handles += [f"MPI_T_{name}" for name in _TOOL_HANDLES]
    lines = [f"typedef struct MPI_ABI_{name[4:]} *{name};" for name in handles]
    for name in _ENUMERATIONS:
        members = ", ".join(f"{c.name} = {c.value}" for c in api.constants if c.c_type == name)
        lines.append(f"typedef enum {name} {{ {members} }} {name};")
    return lines + [
        f"typedef {callback.returns.c_type} "
        f"{callback.c_name(large)}({parameter_list(callback, large)});"
        for callback in api.callbacks
        for large in callback.forms
    ]


def _definition(constant: Constant) -> str:
    if constant.c_type != "int":
        value = f"(({constant.c_type}){constant.value})"
    else:
        value = f"({constant.value})" if constant.value < 0 else str(constant.value)
    return f"#define {constant.name} {value}"


def _conversions() -> list[str]:
    """Between the handles and statuses of C and those of Fortran."""
    lines = []
    for prefix in ("MPI", "PMPI"):
        for kind in KINDS.values():
            if not kind.is_handle:
                continue
            stem = f"{prefix}_{'Type' if kind.name == 'datatype' else kind.name.capitalize()}"
            lines += [
                f"MPI_Fint {stem}_c2f({kind.c_type} handle) {{ return {stem}_toint(handle); }}",
                f"{kind.c_type} {stem}_f2c(MPI_Fint handle) {{ return {stem}_fromint(handle); }}",
            ]
        lines += [
            f"int {prefix}_Status_{source}2{target}"
            f"(const {_STATUS_TYPES[source]} *from, {_STATUS_TYPES[target]} *to) "
            "{ return transom_copy_status(from, to); }"
            for source, target in permutations(_STATUS_TYPES, 2)
        ]
    return [f"TRANSOM_INLINE {line}" for line in lines]


def header(api: Api) -> str:
    prototypes = []
    for function in api.functions:
        if function.summary:
            prototypes.append(f"/* {function.summary} */")
        attribute = "TRANSOM_DIRECT " if function.flags & {"inline", "shortcut"} else ""
        prototypes += [
            f"{attribute}{prototype(function, large, prefix)};"
            for large in function.forms
            for prefix in ("", "P")
        ]
    constants = [_definition(c) for c in api.constants if c.c_type not in _ENUMERATIONS]
    return Template(_TEMPLATE.read_text(encoding="utf-8")).substitute(
        types="\n".join(_types(api)),
        constants="\n".join(constants),
        prototypes="\n".join(prototypes),
        conversions="\n".join(_conversions()),
    )
