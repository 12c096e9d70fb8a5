"""The description's rules for buffers, as C++ functions for Java to call."""

from collections.abc import Callable

from .. import extents
from ..model import Buffer, Function, Parameter

_Text = Callable[[extents.Value], str]


def _declaration(parameter: Parameter) -> str:
    c_type = parameter.kind.c_type
    if parameter.is_array or parameter.kind.name == "buffer":
        return f"const {c_type} *{parameter.name}"
    return f"{parameter.kind.large_c_type or c_type} {parameter.name}"


class Rules:
    """Collects the functions. Buffers with the same rule share one."""

    def __init__(self) -> None:
        self._names: dict[tuple[str, str, str], str] = {}

    def _call(self, name: str, returns: str, text: _Text, value: extents.Value, *lead: str) -> str:
        used: dict[str, Parameter] = {}
        body = text(lambda parameter: used.setdefault(parameter.name, parameter).name)
        # An expression may be built and then left out.
        words = set(body.translate(str.maketrans("(),!;", "     ")).split())
        parameters = [p for p in used.values() if p.name in words]
        declarations = ["void *bounds"] * len(lead) + [_declaration(p) for p in parameters]
        name = self._names.setdefault((returns, ", ".join(declarations), body), name)
        return f"Native.{name}({', '.join([*lead, *map(value, parameters)])})"

    def span(self, function: Function, buffer: Buffer, value: extents.Value) -> str:
        def text(c_value: extents.Value) -> str:
            parts = (extents.span, extents.matters, extents.is_written)
            return f"report(bounds, {', '.join(part(function, buffer, c_value) for part in parts)})"

        return self._call(f"span_{function.name}_{buffer.name}", "int", text, value, "call.bounds")

    def array_length(self, function: Function, buffer: Buffer, value: extents.Value) -> str:
        name = f"length_{function.name}_{buffer.name}"
        return self._call(name, "int", lambda c: extents.array_length(function, buffer, c), value)

    def may_be_in_place(self, function: Function, buffer: Buffer, value: extents.Value) -> str:
        name = f"inPlace_{function.name}_{buffer.name}"
        return self._call(
            name, "bool", lambda c: extents.may_be_in_place(function, buffer, c), value
        )

    def files(self) -> dict[str, str]:
        heads = {
            f"{returns} transom_{name}({declarations})": body
            for (returns, declarations, body), name in self._names.items()
        }
        definitions = "".join(
            f"\n{head} {{\n  return {body};\n}}\n" for head, body in heads.items()
        )
        return {
            "rules.h": "".join(f"{head};\n" for head in heads),
            "rules.cpp": f'#include "spans.hpp"\n\nusing namespace transom;\n{definitions}',
        }
