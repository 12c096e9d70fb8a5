"""Reads the annotations by which hand-written Java joins the generated code."""

import re
from dataclasses import dataclass
from fnmatch import fnmatchcase
from itertools import combinations

from ..model import Api, Function
from .javadoc import javadoc
from .spelling import capitalised, meaning, name_of

_HOOK = re.compile(r"@(Before|After)\(([^)]*)\)\s+([\w ]*?)void\s+(\w+)\(([^)]*)\)")
_JAVADOC = r"(?P<javadoc>  /\*\*(?:(?!\*/).)*\*/\n)"
_SIGNATURE = r"(?P<head>[^(@]*?(?P<name>\w+))\((?P<formals>[^)]*)\)(?P<tail>[^{]*)\{"
_CHANGES = r'  @Overload\(\{?(?P<changes>(?:"[^"]*",?\s*)+)\}?\)\s+'
_OVERLOAD = re.compile(_JAVADOC + _CHANGES + _SIGNATURE, re.DOTALL)
_BINDS = re.compile(
    rf'{_JAVADOC}?  @Binds\("(?P<function>\w+)"\)\n(?=(?:  @O[^\n]*\n)*{_SIGNATURE})', re.DOTALL
)
_GETTER = re.compile(r"  /\*\* (.)(.*)\. \*/\n  @Getter private (?:final )?(\S+) (\w+).*;\n")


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


def _formals(match: re.Match[str]) -> dict[str, str]:
    """The type of each parameter."""
    pairs = (formal.split() for formal in match["formals"].split(",") if formal.strip())
    return {name: java_type for java_type, name in pairs}


def _documented(match: re.Match[str], functions: dict[str, Function]) -> str:
    function = functions[f"MPI_{match['function']}"]
    own = " ".join(re.sub(r"/\*\*|\*/|\n +\*(?!/)", " ", match["javadoc"] or "").split())
    note, *tags = re.split(r" ?(?<!\{)@(?=param|return)", own)
    meanings = {name_of(p): meaning(p) for p in function.parameters}
    meanings |= {b.name: "the packed message" for b in function.buffers if b.datatype is None}
    meanings |= {
        tag.split()[1]: tag.split(maxsplit=2)[2] for tag in tags if tag.startswith("param")
    }
    parameters = {name: meanings[name] for name in _formals(match)}
    result = "".join(tag.removeprefix("return ") for tag in tags if tag.startswith("return"))
    lines = javadoc(function, note, parameters, result, "throws" in match["tail"])
    return "".join(f"  {line}\n" for line in lines)


def _overload(match: re.Match[str], owner: str, changes: dict[str, tuple[str, str]]) -> str:
    """A change is a type, which is empty for a default, and the argument to pass, if it differs."""
    comment, formals, arguments = match["javadoc"], [], []
    for name, usual in _formals(match).items():
        java_type, argument = changes.get(name, (usual, name))
        arguments.append(argument or f"({usual}) {name}")
        if java_type:
            formals.append(f"{java_type} {name}")
        else:
            comment = re.sub(rf"   \* @param {name} .*\n", "", comment)
            note = f" In this form, {{@code {name}}} is {argument}."
            comment = comment.replace(".\n   *\n", f".{note}\n   *\n", 1)
    callee = "this" if match["name"] == owner else match["name"]
    prefix = "" if callee == "this" or "void" in match["head"].split() else "return "
    head = " ".join(f"{match['head']}({', '.join(formals)}){match['tail']}".split())
    return f"{comment}  {head} {{\n    {prefix}{callee}({', '.join(arguments)});\n  }}\n\n"


def _overloads(match: re.Match[str], owner: str) -> str:
    groups = [
        {
            name: (java_type, argument)
            for java_type, name, argument in re.findall(
                r"(?:^|; )(?:(\S+) )?(\w+)(?: = ([^;]+))?(?=;|$)", group
            )
        }
        for group in re.findall(r'"([^"]*)"', match["changes"])
    ]
    texts = []
    for size in range(1, len(groups) + 1):
        for chosen in combinations(groups, size):
            changes = {name: change for group in chosen for name, change in group.items()}
            if len(changes) == sum(map(len, chosen)):
                texts.append(_overload(match, owner, changes))
    return "".join(texts) + match[0]


def _with_getter(match: re.Match[str]) -> str:
    initial, phrase, java_type, name = match.groups()
    getter = name if java_type == "boolean" else f"get{capitalised(name)}"
    return (
        f"{match[0]}\n  /** {{@return {initial.lower()}{phrase}}} */\n"
        f"  public {java_type} {getter}() {{\n    return {name};\n  }}\n"
    )


def expanded(api: Api, owner: str, text: str) -> str:
    """Completes the Javadoc at each ``@Binds``, and adds the overloads and getters."""
    functions = {function.name: function for function in api.functions}
    text = _BINDS.sub(lambda match: _documented(match, functions), text)
    text = _GETTER.sub(_with_getter, text)
    text, count = _OVERLOAD.subn(lambda match: _overloads(match, owner), text)
    if count != text.count("  @Overload(") or "  @Binds(" in text:
        raise ValueError(f"{owner}: an annotation is not followed by a method that can be read")
    return text
