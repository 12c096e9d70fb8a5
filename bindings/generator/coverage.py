"""Makes sure that a language has every function, and names those that its table leaves out."""

from collections.abc import Collection, Mapping

from .model import Api, Function, Parameter

_RECEIVER_KINDS = ("win", "file", "comm", "session")


def unbound(api: Api, bound: Collection[str], excluded: Mapping[str, str]) -> list[Function]:
    """The functions that a language still owes. An emitter may bind these by default."""
    return [
        function
        for function in api.functions
        if not function.flags & {"unsupported", "c_only"}
        and function.name not in bound
        and function.name not in excluded
    ]


def require_complete(
    api: Api, language: str, bound: Collection[str], excluded: Mapping[str, str]
) -> None:
    """``excluded`` gives the reason for each function that the language goes without."""
    known = {function.name for function in api.functions}
    problems = {
        "neither bound nor excluded": [function.name for function in unbound(api, bound, excluded)],
        "excluded without a reason": [name for name, why in excluded.items() if not why.strip()],
        "both bound and excluded": [name for name in excluded if name in bound],
        "not in the description": sorted({*bound, *excluded} - known),
    }
    found = [f"{problem}: {', '.join(names)}" for problem, names in problems.items() if names]
    if found:
        raise ValueError(f"{language}: {'; '.join(found)}")


def _prefix(parameter: Parameter) -> str:
    return "type" if parameter.kind.name == "datatype" else parameter.kind.name


def receiver(function: Function) -> Parameter | None:
    """The handle whose method the function is by default: the one that its name begins with."""
    handles = [p for p in function.parameters if p.kind.is_handle and p.is_input and not p.is_array]
    first_word = function.name.split("_")[1].lower()
    candidates = [p for p in handles if _prefix(p) == first_word]
    candidates += [p for kind in _RECEIVER_KINDS for p in handles if p.kind.name == kind]
    return next(iter(candidates), None)


def words(function: Function) -> list[str]:
    """The default name of its method: ``MPI_File_read_at`` gives ``read`` and ``at``."""
    _, first, *rest = function.name.lower().split("_")
    handle = receiver(function)
    return rest if rest and handle and _prefix(handle) == first else [first, *rest]
