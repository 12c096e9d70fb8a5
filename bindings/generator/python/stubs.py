"""Writes ``_native.pyi``."""

from pathlib import Path
from string import Template
from textwrap import indent

from ..model import Api
from .call import Call
from .constants import integers, predefined, python_name
from .methods import result_of
from .module import public_names
from .table import Class

_TEMPLATE = Path(__file__).with_name("native.pyi.in")


def _function(call: Call) -> str:
    parameters = [("self" if call.has_self else "cls") + ", /"] if call.owner.name else []
    for keyword in call.keywords:
        text = f"{keyword.name}: {call.annotations[keyword.name]}"
        if keyword.default:
            text += f" = {'...' if keyword.default.isupper() else keyword.default}"
        parameters.append(text)
    decorator = "@classmethod\n" if call.owner.name and not call.has_self else ""
    return (
        f"{decorator}def {call.entry.name}({', '.join(parameters)})"
        f' -> {result_of(call).annotation}:\n    """{call.entry.function.summary}"""\n'
    )


def _class(owner: Class, calls: list[Call]) -> str:
    members = [_function(call) for call in calls]
    if not owner.parent:
        source = f"{owner.kind}: MPI.{owner.name} | None = None"
        members.insert(0, f"def __new__(cls, {source}) -> Self: ...\n")
    if owner.kind == "win":
        members.append("def __buffer__(self, flags: int, /) -> memoryview: ...\n")
    for name, (getter, *setter) in owner.properties.items():
        annotation = result_of(next(c for c in calls if c.entry.name == getter)).annotation
        members.append(f"@property\ndef {name}(self) -> {annotation}: ...\n")
        if setter:
            members.append(f"@{name}.setter\ndef {name}(self, value: {annotation}) -> None: ...\n")
    head = f"class {owner.name}Base({f'{owner.parent.name}Base' if owner.parent else 'Handle'}):"
    if owner.kind == "status":
        head = f"@disjoint_base\nclass {owner.name}Base:"
    return f"{head}\n{indent(''.join(members), '    ')}"


def stub(api: Api, classes: list[Class], calls: dict[str, list[Call]]) -> str:
    constants = [f"{python_name(constant)}: Final[int]" for constant in integers(api)]
    constants += [
        f"{python_name(constant)}: Final[MPI.{owner.name}]"
        for owner in classes
        for constant in predefined(api, owner.name)
    ]
    return Template(_TEMPLATE.read_text(encoding="utf-8")).substitute(
        public_names=repr(public_names(api, classes)),
        constants="\n".join(constants),
        classes="\n".join(_class(owner, calls[owner.name]) for owner in classes if owner.name),
        functions="\n".join(map(_function, calls[""])),
    )
