"""Writes the C++ tables of classes, methods and constants."""

import json

from ..model import Api
from .call import Call
from .constants import integers, predefined, python_name
from .methods import definition
from .table import Class

_HEADERS = ("blocking", "collectives", "pending_buffers", "requests")


def _docstring(call: Call, values: dict[str, int]) -> str:
    """CPython reads the signature from the first line, in which a default must be a literal."""
    literal = ["$self" if call.has_self else "$type" if call.owner.name else "$module", "/"]
    named = []
    for keyword in call.keywords:
        default = keyword.default
        if default and default.isupper():
            named.append(f"{keyword.name}={default}")
            default = str(values.get(default, "..."))
        literal.append(f"{keyword.name}={default}" if default else keyword.name)
    function = call.entry.function
    text = f"{call.entry.name}({', '.join(literal)})\n--\n\n{function.summary}\n\n"
    text += f"Calls {function.name}." + (f" Defaults: {', '.join(named)}." if named else "")
    return json.dumps(text, ensure_ascii=False)


def _method_table(name: str, calls: list[Call], values: dict[str, int]) -> str:
    rows = []
    for call in calls:
        flags = "METH_FASTCALL | METH_KEYWORDS"
        if call.owner.name and not call.has_self:
            flags += " | METH_CLASS"
        docstring = _docstring(call, values)
        rows.append(
            f'  {{"{call.entry.name}", as_function({call.symbol}), {flags}, {docstring}}},\n'
        )
    return f"PyMethodDef {name}[] = {{\n{''.join(rows)}  {{}}}};\n"


def _property_table(owner: Class, calls: list[Call]) -> str:
    by_name = {call.entry.name: call for call in calls}
    prefix = owner.name.lower()
    accessors, rows = [], []
    for name, methods in owner.properties.items():
        symbols = [by_name[method].symbol for method in methods]
        setter = "set_property" if len(methods) > 1 else "nullptr"
        summary = json.dumps(by_name[methods[0]].entry.function.summary, ensure_ascii=False)
        pair = ", ".join([*symbols, "nullptr"][:2])
        accessors.append(f"Accessors {prefix}_property_{name}{{{pair}}};\n")
        rows.append(
            f'  {{"{name}", get_property, {setter}, {summary}, &{prefix}_property_{name}}},\n'
        )
    return f"{''.join(accessors)}PyGetSetDef {prefix}_properties[] = {{\n{''.join(rows)}  {{}}}};\n"


def _class_definition(api: Api, owner: Class) -> str:
    prefix = owner.name.lower()
    objects = [f'Predefined{{"{python_name(c)}", {c.name}}}' for c in predefined(api, owner.name)]
    parent = f"&{owner.parent.name.lower()}_class" if owner.parent else "nullptr"
    null = "nullptr" if owner.kind == "status" else f"MPI_{owner.kind.upper()}_NULL"
    return (
        f"const std::array<Predefined, {len(objects)}> {prefix}_objects{{{', '.join(objects)}}};\n"
        f'Class {prefix}_class{{"{owner.name}", "transom._native.{owner.name}Base", {parent}, '
        f"{null}, {prefix}_methods, {prefix}_properties, {prefix}_objects}};\n"
    )


def public_names(api: Api, classes: list[Class]) -> list[str]:
    constants = integers(api) + [c for owner in classes for c in predefined(api, owner.name)]
    functions = [e.name for owner in classes if not owner.name for e in owner.entries]
    return [*map(python_name, constants), *(name for name in functions if name[0] != "_")]


def source(api: Api, classes: list[Class], calls: dict[str, list[Call]]) -> str:
    named = [owner for owner in classes if owner.name]
    values = {python_name(constant): constant.value for constant in integers(api)}
    parts = [
        "// Generated from the API description.\n",
        *(f'#include "{header}.hpp"\n' for header in _HEADERS),
        "\nnamespace transom::python {\n\n",
        *(f"extern Class {owner.name.lower()}_class;\n" for owner in named),
        "\nnamespace {\n\n",
        *(definition(call) + "\n" for owner in classes for call in calls[owner.name]),
    ]
    for owner in named:
        parts.append(_method_table(f"{owner.name.lower()}_methods", calls[owner.name], values))
        parts.append(_property_table(owner, calls[owner.name]))
    class_list = ", ".join(f"&{owner.name.lower()}_class" for owner in named)
    integer_list = ", ".join(f'{{"{name}", {value}}}' for name, value in values.items())
    name_list = ", ".join(map(json.dumps, public_names(api, classes)))
    parts += [
        f"Class *const class_list[] = {{{class_list}}};\n",
        f"const Integer integer_list[] = {{{integer_list}}};\n",
        f"const char *const name_list[] = {{{name_list}}};\n",
        "\n}  // namespace\n\n",
        *(_class_definition(api, owner) for owner in named),
        _method_table("module_functions", calls[""], values),
        "const std::span<Class *const> classes = class_list;\n",
        "const std::span<const Integer> integer_constants = integer_list;\n",
        "const std::span<const char *const> public_names = name_list;\n",
        "\n}  // namespace transom::python\n",
    ]
    return "".join(parts)
