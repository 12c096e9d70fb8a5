"""The constants that ``transom.MPI`` offers."""

from ..kinds import KINDS
from ..model import Api, Constant, Parameter

_CLASSES = {kind.c_type: kind.name.capitalize() for kind in KINDS.values() if kind.is_handle}
_NUMPY_KINDS = {
    "signed": "i",
    "unsigned": "u",
    "real": "f",
    "complex": "c",
    "logical": "b",
    "character": "S",
    "wide_character": "U",
}


def python_name(constant: Constant) -> str:
    name = constant.name.partition("_")[2]
    return f"TWO{name[1:]}" if name.startswith("2") else name


def integers(api: Api) -> list[Constant]:
    """Like mpi4py, Python has no tool interface, and the special weights are numbers."""
    return [
        constant
        for constant in api.constants
        if constant.c_type in ("int", "MPI_Offset") or "WEIGHT" in constant.name
        if not constant.name.startswith("MPI_T_")
    ]


def predefined(api: Api, class_name: str) -> list[Constant]:
    def class_of(constant: Constant) -> str | None:
        name = _CLASSES.get(constant.c_type)
        return "Intracomm" if name == "Comm" and not constant.name.endswith("_NULL") else name

    return [constant for constant in api.constants if class_of(constant) == class_name]


def special_addresses(api: Api) -> dict[str, Constant]:
    """By the name of its class: ``MPI_IN_PLACE`` is an ``InPlaceType``."""
    found = [c for c in api.constants if c.category == "buffer_addr_constants"]
    return {f"{python_name(c).title().replace('_', '')}Type": c for c in found}


def datatype_kinds(api: Api) -> dict[int, str]:
    """NumPy's kind for each predefined datatype that has one, by handle."""
    return {c.value: _NUMPY_KINDS[c.holds] for c in api.constants if c.holds}


def constructors(api: Api) -> dict[int, tuple[str, str]]:
    """For each combiner, its name and the arguments of its constructor, in order.

    ``n`` is the length of those that start with ``*``. Those in upper case stay among the integers
    in the large-count form too, and those that end in ``:`` are datatypes.
    """
    functions = {function.name.lower(): function for function in api.functions}

    def layout(name: str) -> str:
        stems = (f"mpi_type_{verb}{name.lower()}" for verb in ("", "create_", "get_"))
        parameters = next((functions[s].parameters for s in stems if s in functions), ())
        lengths = {parameter.length for parameter in parameters}

        def word(p: Parameter) -> str:
            text = "n" if p.name in lengths else p.name.replace("array_of_", "*")
            if p.kind.is_handle:
                return text.replace("*types", "*datatypes").removesuffix("_type") + ":"
            return text if p.has_large_form else text.upper()

        return " ".join(word(p) for p in parameters if p.is_input)

    names = {
        c.value: c.name.removeprefix("MPI_COMBINER_") for c in api.constants if "COMBINER" in c.name
    }
    return {value: (name, layout(name)) for value, name in names.items()}
