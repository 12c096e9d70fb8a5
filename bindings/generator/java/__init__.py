"""Emits the Java sources of the package ``mpi``, its C++ rules, and the calls for SWIG to wrap."""

import re
from pathlib import Path

from ..model import Api
from . import constants, families
from .annotations import expanded, hooks_in
from .defaults import all_methods
from .method import MethodWriter
from .results import result_class
from .rules import Rules
from .spelling import kind_of
from .swig import call_list
from .table import Method, Table, load_table

_SOURCES = Path(__file__).parents[3] / "java" / "src" / "mpi"
_MARKER = "  // The generator adds its members here.\n"


def _calls_in(texts: dict[str, str]) -> set[str]:
    return set(re.findall(r"\bNative(?:\.|::)(MPIX?_\w+)", "".join(texts.values())))


def _skeleton(name: str, table: Table, methods: list[Method]) -> str:
    declaration = table.declarations[name]
    is_base = any(other.base == name for other in table.declarations.values())
    head = f"public {'' if is_base else 'final '}class {name} extends {declaration.base}"
    arguments = "handle"
    if declaration.base == "Handle":
        kind = kind_of(name).upper()
        arguments += f", Abi.MPI_{kind}_NULL, MPI.ERR_{kind}"
        is_cloneable = any(m.owner == name and m.name == "clone" for m in methods)
        head += " implements Freeable" + (", Cloneable" if is_cloneable else "")
    constructor = f"  {name}(long handle) {{\n    super({arguments});\n  }}\n"
    return f"package mpi;\n\n/** {declaration.summary} */\n{head} {{\n{constructor}\n{_MARKER}}}\n"


def emit(api: Api) -> dict[str, str]:
    table, rules = load_table(api), Rules()
    classes = {p.stem: p.read_text(encoding="utf-8") for p in sorted(_SOURCES.glob("*.java"))}
    hooks = hooks_in(api, classes)
    methods = all_methods(api, table, _calls_in(classes))
    classes |= {name: _skeleton(name, table, methods) for name in table.declarations}
    classes |= {"Abi": constants.abi_class(api), **families.classes()}

    members = families.members()
    members["MPI"][:0] = (
        constants.public_constants(api),
        constants.public_handles(api, table.fields),
    )
    for method in methods:
        writer = MethodWriter(method, rules, hooks)
        members[method.owner].append(writer.text())
        if len(writer.signature.results) > 1:
            classes.setdefault(writer.signature.result_type, result_class(writer.signature))

    for name, text in classes.items():
        generated = members.pop(name, [])
        if bool(generated) != (_MARKER in text):
            raise ValueError(f"{name} has {len(generated)} generated members, against its marker")
        classes[name] = expanded(api, name, text.replace(_MARKER, "\n".join(generated)))
    if members:
        raise ValueError(f"no source file for the classes {sorted(members)}")

    files = {f"src/mpi/{name}.java": text for name, text in classes.items()}
    return {"calls.i": call_list(api, _calls_in(classes)), **rules.files(), **files}
