"""Binds the functions that the table does not name, and adds the in-place overloads."""

from dataclasses import replace

from .. import coverage
from ..model import Api, Buffer, Function, InPlace, Layout
from .spelling import camel_case, capitalised, class_of, name_of
from .table import Method, Table

_OWNERS = {"Type": "Datatype"} | {
    name: name for name in ("Comm", "File", "Group", "Info", "Session", "Status", "Win")
}


def _relatives(function: Function) -> list[tuple[str, str]]:
    """The functions that this one may be a form of, each with the pattern of the form's name."""
    if function.derived_from:
        is_persistent = function.request is not None and "persistent" in function.request.flags
        return [(function.derived_from, "{name}Init" if is_persistent else "i{Name}")]
    prefix, *words = function.name.split("_")
    found = []
    for index, word in enumerate(words[:2]):
        if word[0] in "IiRr":
            plain = word[1:].capitalize() if index == 0 else word[1:]
            name = "_".join((prefix, *words[:index], plain, *words[index + 1 :]))
            found.append((name, word[0].lower() + "{Name}"))
    return found


def _by_own_name(function: Function) -> Method:
    receiver, words = coverage.receiver(function), coverage.words(function)
    if receiver:
        return Method(class_of(receiver), camel_case("_".join(words)), function)
    owner = _OWNERS.get(words[0].capitalize(), "MPI") if words[1:] else "MPI"
    return Method(owner, camel_case("_".join(words[owner != "MPI" :])), function)


def _default(function: Function, functions: dict[str, Function], stated: list[Method]) -> Method:
    for name, pattern in _relatives(function):
        if name in functions:
            plain = next((m for m in stated if m.function.name == name), None)
            plain = plain or _default(functions[name], functions, stated)
            form = pattern.format(name=plain.name, Name=capitalised(plain.name))
            return Method(plain.owner, form, function)
    return _by_own_name(function)


def _without(
    buffer: Buffer, other: Buffer, data: str, shares_shape: bool = False
) -> dict[str, str]:
    """Defaults for a buffer, and for those of its arguments that the other buffer does not need."""
    defaults = {buffer.name: data}
    for own, others in (
        (buffer.count, other.count),
        (buffer.displacements, other.displacements),
        (buffer.datatype, other.datatype),
    ):
        if own and own not in other.shape:
            if others and (shares_shape or own is buffer.datatype):
                defaults[own.name] = name_of(others)
            else:
                defaults[own.name] = "null" if own.is_array else "0"
    return defaults


def _in_place_forms(method: Method) -> list[Method]:
    buffers = method.function.buffers
    absent = next((b for b in buffers if b.in_place is not InPlace.NEVER), None)
    if absent is None:
        return []
    (kept,) = (b for b in buffers if b is not absent)
    in_place = _without(absent, kept, "Buffers.IN_PLACE")
    if absent.in_place is InPlace.ALL:
        forms = {"This rank's input is in the buffer, and the result replaces it.": in_place}
    elif kept.layout is Layout.VECTOR:
        forms = {
            "This form is for a root whose own block stays in place.": in_place,
            "This form is for the ranks other than the root.": _without(kept, absent, "null"),
        }
    else:
        data = f"IN_PLACE_OR {name_of(kept.parameter)}"
        note = "The root's own data is in place. The other ranks use the start of the buffer."
        forms = {note: _without(absent, kept, data, shares_shape=True)}
    return [replace(method, defaults=defaults, note=note) for note, defaults in forms.items()]


def all_methods(api: Api, table: Table, called_by_hand: set[str]) -> list[Method]:
    if missing := table.by_hand - called_by_hand:
        raise ValueError(f"Java: said to be bound by hand, but never called: {sorted(missing)}")
    functions = {function.name: function for function in api.functions}
    bound = {method.function.name for method in table.methods} | table.by_hand
    methods = table.methods + [
        _default(function, functions, table.methods)
        for function in coverage.unbound(api, bound, table.excluded)
        if not function.of_kind("callback")
    ]
    bound |= {method.function.name for method in methods}
    coverage.require_complete(api, "Java", bound, table.excluded)
    return [replace(m, shorter_forms=(*m.shorter_forms, *_in_place_forms(m))) for m in methods]
