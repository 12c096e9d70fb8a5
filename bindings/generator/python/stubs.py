"""Writes ``_native.pyi``."""

from pathlib import Path
from string import Template
from textwrap import indent

from ..model import Api
from .call import Call
from .constants import integers, predefined, python_name, special_addresses
from .extensions import read_extensions
from .methods import result_of
from .module import public_names
from .properties import resolve
from .table import Class, Table

_TEMPLATE = Path(__file__).with_name("native.pyi.in")


def _function(call: Call, alias: str | None = None) -> str:
    parameters = [("self" if call.has_self else "cls") + ", /"] if call.owner.name else []
    for keyword in call.keywords:
        annotation = keyword.annotation or call.annotations.get(keyword.name, "Any")
        default = keyword.default
        if default and default.isidentifier() and default not in ("None", "False"):
            annotation, default = annotation + " | None" * default.islower(), "..."
        parameters.append(f"{keyword.name}: {annotation}" + (f" = {default}" if default else ""))
    decorator = "@classmethod\n" if call.owner.name and not call.has_self else ""
    return (
        f"{decorator}def {alias or call.entry.name}({', '.join(parameters)})"
        f' -> {result_of(call).annotation}:\n    """{call.summary}"""\n'
    )


def _class(owner: Class, calls: list[Call], extensions: list[str]) -> str:
    members = [f'"""{owner.summary}"""\n', *map(_function, calls), *extensions]
    by_name = {call.entry.name: call for call in calls}
    members += [_function(by_name[original], alias) for alias, original in owner.aliases.items()]
    if not owner.parent:
        members.append(f"def __new__(cls, {owner.kind}: {owner.name} | None = None) -> Self: ...\n")
    if owner.kind == "win":
        members.append("def __buffer__(self, flags: int, /) -> memoryview: ...\n")
    for accessors in (resolve(wanted, calls) for wanted in owner.properties):
        name, annotation = accessors.name, accessors.annotation
        members.append(
            f'@property\ndef {name}(self) -> {annotation}:\n    """{accessors.summary}"""\n'
        )
        if accessors.set:
            members.append(f"@{name}.setter\ndef {name}(self, value: {annotation}) -> None: ...\n")
    head = f"class {owner.name}({owner.parent.name if owner.parent else 'Handle'}):"
    if owner.kind == "status":
        head = f"@disjoint_base\nclass {owner.name}:"
    return f"{head}\n{indent(''.join(members), '    ')}"


def _special_address(name: str, kind: str, summary: str) -> str:
    return (
        f'@final\nclass {kind}(int):\n    """{summary}"""\n'
        "    def __new__(cls) -> Self: ...\n"
        "    def __buffer__(self, flags: int, /) -> memoryview: ...\n"
        f"{name}: Final[{kind}]"
    )


def stub(api: Api, table: Table, calls: dict[str, list[Call]]) -> str:
    classes = list(table.classes.values())
    constants = [f"{python_name(constant)}: Final[int]" for constant in integers(api)]
    constants += [
        f"{python_name(constant)}: Final[{owner.name}]"
        for owner in classes
        for constant in predefined(api, owner.name)
    ]
    constants += [
        f"{alias}{': Final' * original.isupper()} = {original}"
        for owner in classes
        if not owner.name
        for alias, original in owner.aliases.items()
    ]
    constants += [
        _special_address(python_name(constant), kind, table.addresses[python_name(constant)])
        for kind, constant in special_addresses(api).items()
    ]
    extensions = read_extensions()
    return Template(_TEMPLATE.read_text(encoding="utf-8")).substitute(
        public_names=repr(public_names(api, classes)),
        constants="\n".join(constants),
        handle_extensions=indent("".join(extensions["Handle"]), "    "),
        buffer_extensions=indent("".join(extensions["buffer"]), "    "),
        classes="\n".join(_class(c, calls[c.name], extensions[c.name]) for c in classes if c.name),
        functions="\n".join(map(_function, calls[""])),
    )
