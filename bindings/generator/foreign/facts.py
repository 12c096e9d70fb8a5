"""An ABI's table as C++ constants, and the objects that it exports."""

import re

from ..kinds import KINDS, Kind
from ..model import Api
from .tables import RULES, Abi

HANDLES = [kind for kind in KINDS.values() if kind.is_handle]
_MARKERS = {"MPI_LB": "lower_marker", "MPI_UB": "upper_marker"}


def _predefined(api: Api, abi: Abi, kind: Kind) -> list[tuple[str, list[str]]]:
    """Each handle's standard number and its row. The null handle, the smallest, comes first."""
    constants = [c for c in api.constants if c.c_type == kind.c_type and c.name in abi.rows]
    found = [(hex(c.value), abi.words(c.name)) for c in sorted(constants, key=lambda c: c.value)]
    if kind.name == "datatype":
        found += [(number, abi.words(name)) for name, number in _MARKERS.items()]
    return found


def _synonyms(api: Api, abi: Abi, kind: Kind) -> list[tuple[str, str]]:
    numbers = {c.name: hex(c.value) for c in api.constants if c.c_type == kind.c_type}
    synonyms = abi.assignments("synonym").items()
    return [(numbers[name], value) for value, name in synonyms if name in numbers]


def _numbers(api: Api, abi: Abi, kind: Kind) -> list[tuple[str, str]]:
    first = [(number, row[-1]) for number, row in _predefined(api, abi, kind)]
    return first if abi.has_objects else first + _synonyms(api, abi, kind)


def _objects(api: Api, abi: Abi, kind: Kind) -> list[tuple[str, str]]:
    first = [(number, row[0]) for number, row in _predefined(api, abi, kind)]
    return first + _synonyms(api, abi, kind) if abi.has_objects else []


def _pairs(name: str, pairs: list[tuple[str, str]]) -> str:
    entries = ", ".join(f"{{{standard}, static_cast<int>({own})}}" for standard, own in pairs)
    return f"inline constexpr Pair {name}[] = {{{entries}}};\n"


def facts_header(api: Api, abi: Abi) -> str:
    text = '#pragma once\n#include "foreign/translations.hpp"\n\nnamespace transom::foreign {\n'
    limits = [name for name in abi.rows if name.startswith("MPI_MAX_")]
    for name in (*limits, "MPI_ERR_LASTCODE", "MPI_VERSION", "MPI_SUBVERSION"):
        text += f"inline constexpr int {name[4:].lower()} = {abi.words(name)[0]};\n"
    text += f"inline constexpr int own_errors[] = {{{', '.join(abi.words('own_error'))}}};\n"
    current = abi.words("MPI_DISPLACEMENT_CURRENT")[0]
    text += f"inline constexpr MPI_Offset displacement_current = {current};\n"

    for keyword in ("values", "bits"):
        for name, pattern, *_ in RULES[keyword]:
            constants = [c.name for c in api.constants if re.fullmatch(pattern, c.name)]
            pairs = [(constant, value) for constant in constants for value in abi.words(constant)]
            text += _pairs(f"pairs_of_{name}", pairs)
            text += f"using {name} = {keyword.capitalize()}<pairs_of_{name}>;\n"

    for kind in HANDLES:
        name = kind.name.capitalize()
        text += _pairs(f"pairs_of_{name}", _numbers(api, abi, kind))
        base = f"{kind.c_type}, pairs_of_{name}"
        if objects := _objects(api, abi, kind):
            text += f"extern const Object objects_of_{name}[{len(objects)}];\n"
            text += f"using {name} = AddressedHandle<{base}, objects_of_{name}>;\n"
        else:
            text += f"using {name} = NumberedHandle<{base}>;\n"
    return text + "}\n"


def objects_source(api: Api, abi: Abi) -> str:
    """A program copies these objects to itself when it loads, so their sizes are in the ABI."""
    sizes = abi.assignments("object_size")
    definitions, lists, registrations = "", "", ""
    for kind in HANDLES if abi.has_objects else []:
        name, objects = kind.name.capitalize(), _objects(api, abi, kind)
        for _, symbol in objects:
            definitions += f"alignas(64) TRANSOM_VISIBLE char {symbol}[{sizes[kind.name]}];\n"
        entries = ", ".join(f"{{{number}, {symbol}}}" for number, symbol in objects)
        lists += f"const Object objects_of_{name}[] = {{{entries}}};\n"
        registrations += f"  register_objects(objects_of_{name});\n"
    return (
        f'#include "facts.hpp"\n\nextern "C" {{\n{definitions}}}\n\n'
        f"namespace transom::foreign {{\n{lists}\n"
        f"[[gnu::constructor]] static void register_all() {{\n{registrations}}}\n}}\n"
    )
