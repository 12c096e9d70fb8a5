"""The constants that ``transom.MPI`` offers."""

from ..kinds import KINDS
from ..model import Api, Constant

_CLASSES = {kind.c_type: kind.name.capitalize() for kind in KINDS.values() if kind.is_handle}


def python_name(constant: Constant) -> str:
    name = constant.name.partition("_")[2]
    return f"TWO{name[1:]}" if name.startswith("2") else name


def integers(api: Api) -> list[Constant]:
    """Like mpi4py, Python has no tool interface."""
    return [
        constant
        for constant in api.constants
        if constant.c_type in ("int", "MPI_Offset") and not constant.name.startswith("MPI_T_")
    ]


def predefined(api: Api, class_name: str) -> list[Constant]:
    def class_of(constant: Constant) -> str | None:
        name = _CLASSES.get(constant.c_type)
        return "Intracomm" if name == "Comm" and not constant.name.endswith("_NULL") else name

    return [constant for constant in api.constants if class_of(constant) == class_name]
