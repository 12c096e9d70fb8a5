"""Reads the annotations by which hand-written Java joins the generated code."""

import re
from dataclasses import dataclass
from fnmatch import fnmatchcase

from ..model import Api, Function

_HOOK = re.compile(r"@(Before|After)\(([^)]*)\)\s+([\w ]*?)void\s+(\w+)\(([^)]*)\)")
_OVERLOAD = re.compile(
    r'(?P<javadoc>  /\*\*(?:(?!\*/).)*\*/\n)  @Overload\("(?P<changes>[^"]*)"\)\s+'
    r"(?P<head>[^(]*?(?P<name>\w+))\((?P<formals>[^)]*)\)(?P<tail>[^{]*)\{",
    re.DOTALL,
)


@dataclass(frozen=True)
class Hook:
    moment: str
    patterns: list[str]
    callee: str
    arguments: list[str]

    def applies_to(self, function: Function) -> bool:
        names = filter(None, (function.name, function.derived_from))
        return any(fnmatchcase(name, f"MPI_{p}") for name in names for p in self.patterns)

    def statement(self, function: Function) -> str:
        special = {"function": f'"{function.name}"', "self": "this"}
        values = (special.get(argument, argument) for argument in self.arguments)
        return f"{self.callee}({', '.join(values)});"


def hooks_in(api: Api, sources: dict[str, str]) -> list[Hook]:
    hooks = [
        Hook(
            moment,
            re.findall(r'"([^"]+)"', patterns),
            f"{owner}.{name}" if "static" in modifiers else name,
            [formal.split()[-1] for formal in formals.split(",") if formal.strip()],
        )
        for owner, text in sources.items()
        for moment, patterns, modifiers, name, formals in _HOOK.findall(text)
    ]
    for hook in hooks:
        for pattern in hook.patterns:
            if not any(fnmatchcase(f.name, f"MPI_{pattern}") for f in api.functions):
                raise ValueError(f"{hook.callee}: no function is called MPI_{pattern}")
    return hooks


def _overload(match: re.Match[str], owner: str) -> str:
    changes = match["changes"].split(", ")
    defaults = dict(change.split(" = ") for change in changes if " = " in change)
    narrowed = {change.split()[1]: change.split()[0] for change in changes if " = " not in change}
    javadoc, formals, arguments = match["javadoc"], [], []
    for java_type, name in (formal.split() for formal in match["formals"].split(",")):
        if name in defaults:
            javadoc = re.sub(rf"   \* @param {name} .*\n", "", javadoc)
            note = f" In this form, {{@code {name}}} is {defaults[name]}."
            javadoc = javadoc.replace(".\n   *\n", f".{note}\n   *\n", 1)
            arguments.append(defaults[name])
        else:
            formals.append(f"{narrowed.get(name, java_type)} {name}")
            arguments.append(f"({java_type}) {name}" if name in narrowed else name)
    callee = "this" if match["name"] == owner else match["name"]
    prefix = "" if callee == "this" or "void" in match["head"].split() else "return "
    head = " ".join(f"{match['head']}({', '.join(formals)}){match['tail']}".split())
    return f"{javadoc}  {head} {{\n    {prefix}{callee}({', '.join(arguments)});\n  }}\n\n"


def with_overloads(owner: str, text: str) -> str:
    """Puts the overload that each ``@Overload`` asks for before its method."""
    expanded, count = _OVERLOAD.subn(lambda match: _overload(match, owner) + match[0], text)
    if count != text.count("  @Overload("):
        raise ValueError(f"{owner}: an @Overload lacks its Javadoc or its method")
    return expanded
