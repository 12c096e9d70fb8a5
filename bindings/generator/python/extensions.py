"""What ``python/transom/MPI`` adds to the generated classes: its names, and their stubs."""

import ast
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

PACKAGE = Path(__file__).parents[3] / "python" / "transom" / "MPI"


def _declaration(member: ast.stmt) -> str | None:
    if isinstance(member, ast.AnnAssign):
        member.value = None
    elif isinstance(member, ast.FunctionDef):
        member.body = (
            member.body[:1] if ast.get_docstring(member) else [ast.Expr(ast.Constant(...))]
        )
        member.args.defaults = [
            value if isinstance(value, ast.Constant | ast.Tuple) else ast.Constant(...)
            for value in member.args.defaults
        ]
    else:
        return None
    return ast.unparse(member) + "\n"


def _members(definition: ast.ClassDef) -> list[str]:
    """A stub has the overloads of a function, but not its implementation."""
    texts = [text for member in definition.body if (text := _declaration(member))]
    return [
        text
        for before, text in zip(["", *texts], texts, strict=False)
        if text.startswith("@overload") or not before.startswith("@overload")
    ]


def _scopes() -> Iterator[tuple[str, ast.Module | ast.ClassDef]]:
    """Each extension under the names of its targets, and each module under the empty name."""
    for path in sorted(PACKAGE.glob("*.py")):
        yield "", (module := ast.parse(path.read_text(encoding="utf-8")))
        for node in module.body:
            match node:
                case ast.ClassDef(decorator_list=[ast.Call(ast.Name("extends"), targets)]):
                    yield from ((ast.unparse(target), node) for target in targets)


def hand_written() -> set[tuple[str, str]]:
    """The class and name of each function."""
    return {
        (owner, member.name)
        for owner, scope in _scopes()
        for member in scope.body
        if isinstance(member, ast.FunctionDef)
    }


def read_extensions() -> dict[str, list[str]]:
    members: dict[str, list[str]] = defaultdict(list)
    for owner, scope in _scopes():
        if isinstance(scope, ast.ClassDef):
            members[owner] += _members(scope)
    return members
