"""Properties, which call a method or pick from its result."""

import re
from dataclasses import dataclass

from .call import Call
from .expressions import python_expression
from .methods import outputs, result_of
from .table import Property


@dataclass(frozen=True)
class Accessors:
    name: str
    summary: str
    annotation: str
    get: str
    """A C++ expression of ``self``."""
    set: str | None = None
    """One of ``self`` and ``value``."""


def resolve(wanted: Property, calls: list[Call]) -> Accessors:
    methods = {call.entry.name: call for call in calls}
    if wanted.expression and (match := re.fullmatch(r"(\w*).*?(?:\[(\d)\])?", wanted.expression)):
        annotation = wanted.annotation
        if annotation is None:
            getter = methods[match[1]]
            annotation = (
                outputs(getter)[int(match[2])] if match[2] else result_of(getter)
            ).annotation
        get = python_expression(wanted.expression, [])
        return Accessors(wanted.name, str(wanted.summary), annotation, get)
    getter = next(methods[name] for name in wanted.getters if name in methods)
    get = f"{getter.symbol}({', '.join(['self'] + ['Py_None'] * len(getter.keywords))})"
    setter = methods.get(f"Set_{wanted.name}")
    assign = f"{setter.symbol}(self, value)" if setter else None
    return Accessors(wanted.name, getter.summary, result_of(getter).annotation, get, assign)
