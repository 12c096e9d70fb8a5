"""The kinds of parameter that the API description uses, and their C types."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Kind:
    name: str
    c_type: str
    large_c_type: str | None = None
    """The type in the ``_c`` twin. A function has that twin if any of its kinds has this type."""
    is_handle: bool = False
    is_untyped_pointer: bool = False
    """C spells it ``void *`` in every direction."""


_HANDLES = (
    "comm",
    "datatype",
    "errhandler",
    "file",
    "group",
    "info",
    "message",
    "op",
    "request",
    "session",
    "win",
)

_UNTYPED_POINTERS = (
    "buffer",  # the user's data
    "base_pointer",  # receives the address of memory that MPI provides
    "detached_pointer",  # receives the address of a buffer that the user attached
    "attribute",  # address-sized in Fortran
    "int_attribute",  # a default INTEGER in Fortran
    "extra_state",
    "int_extra_state",
    "opaque",
)

_INTEGERS = (
    "int",
    "argc",
    "error_code",
    "index",  # into an array of requests, so it starts at 1 in Fortran
    "keyval",
    "length",  # of an array parameter
    "logical",
    "rank",
    "rank_range",  # first, last and stride
    "string_length",
    "tag",
    "weight",  # an array that may be MPI_UNWEIGHTED or MPI_WEIGHTS_EMPTY
)

KINDS = {
    kind.name: kind
    for kind in (
        *(Kind(name, f"MPI_{name.capitalize()}", is_handle=True) for name in _HANDLES),
        *(Kind(name, "void", is_untyped_pointer=True) for name in _UNTYPED_POINTERS),
        *(Kind(name, "int") for name in _INTEGERS),
        Kind("count", "int", "MPI_Count"),  # never negative
        Kind("offset", "int", "MPI_Count"),  # in elements, of either sign
        Kind("displacement", "int", "MPI_Aint"),
        Kind("byte_offset", "MPI_Aint", "MPI_Count"),
        Kind("aint", "MPI_Aint"),
        Kind("large_count", "MPI_Count"),
        Kind("file_offset", "MPI_Offset"),
        Kind("seconds", "double"),
        Kind("nothing", "void"),
        Kind("status", "MPI_Status"),
        Kind("string", "char"),
        Kind("strings", "char **"),
        Kind("string_lists", "char ***"),
        Kind("argv", "char **"),
        Kind("callback", "void"),
        Kind("varargs", "..."),
        Kind("tool_enum", "MPI_T_enum"),
        Kind("cvar_handle", "MPI_T_cvar_handle"),
        Kind("pvar_handle", "MPI_T_pvar_handle"),
        Kind("pvar_session", "MPI_T_pvar_session"),
        Kind("event_registration", "MPI_T_event_registration"),
        Kind("event_instance", "MPI_T_event_instance"),
        Kind("callback_safety", "MPI_T_cb_safety"),
        Kind("source_order", "MPI_T_source_order"),
    )
}
