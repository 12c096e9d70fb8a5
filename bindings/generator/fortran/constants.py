"""The named constants of the Fortran interfaces."""

from ..kinds import KINDS
from ..model import Api, Constant

HANDLE_TYPES = tuple(kind.c_type for kind in KINDS.values() if kind.is_handle)

# MPI 3.0 removed these. Older programs still compare with them, and no datatype has them.
_REMOVED_COMBINERS = {
    "MPI_COMBINER_HVECTOR_INTEGER": -1,
    "MPI_COMBINER_HINDEXED_INTEGER": -2,
    "MPI_COMBINER_STRUCT_INTEGER": -3,
}


# What these name under -fdefault-integer-8.
_WIDE_DATATYPES = {
    "MPI_INTEGER": "MPI_INTEGER8",
    "MPI_LOGICAL": "MPI_LOGICAL8",
    "MPI_2INTEGER": "MPIX_2INTEGER8",
}


def integers(api: Api) -> dict[str, int]:
    """The default INTEGER constants, which are the same in every interface."""
    values = {}
    for constant in api.constants:
        if constant.c_type != "int" or constant.name.startswith("MPI_T_"):
            continue
        if constant.category == "max_str_size_constants":
            values[constant.name] = constant.value - 1  # no terminator
        elif constant.category == "fortran_status_array_size_and_index_c":
            is_index = not constant.name.endswith("_SIZE")
            values[constant.name.replace("_F_", "_")] = constant.value + is_index
        else:
            values[constant.name] = constant.value
    return values | _REMOVED_COMBINERS


def offsets(api: Api) -> list[Constant]:
    return [constant for constant in api.constants if constant.c_type == "MPI_Offset"]


def handles(api: Api) -> list[Constant]:
    return [constant for constant in api.constants if constant.c_type in HANDLE_TYPES]


def handle_values(api: Api) -> dict[str, str]:
    """Outside ``mpi_f08``, where the size of three datatypes follows MPI_INTEGER_KIND."""
    values = {constant.name: constant.value for constant in handles(api)}
    wide = {name: values[twin] for name, twin in _WIDE_DATATYPES.items()}
    return {
        name: f"{value}+{wide[name] - value}*((MPI_INTEGER_KIND-4)/4)"
        if name in wide
        else str(value)
        for name, value in values.items()
    }


def predefined_callbacks(api: Api, is_f08: bool) -> dict[str, str]:
    """Each procedure's name and the name of its interface."""
    types = {
        callback.c_name(large)
        for callback in api.callbacks
        for large in callback.forms
        if ("no_f08" not in callback.flags if is_f08 else not large)
    }
    return {c.name: c.c_type[:-1] for c in api.constants if c.c_type[:-1] in types}
