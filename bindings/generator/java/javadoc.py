"""The Javadoc of a method that calls a C function."""

import html
import textwrap

from ..model import Function


def javadoc(
    function: Function, note: str, parameters: dict[str, str], result: str, throws: bool
) -> list[str]:
    summary = html.escape(function.summary, quote=False)
    prose = " ".join(filter(None, (summary, note, f"Calls {{@code {function.name}}}.")))
    lines = [*textwrap.wrap(prose, 94), ""]
    lines += [f"@param {name} {meaning}" for name, meaning in parameters.items()]
    if result:
        lines.append(f"@return {result}")
    if throws:
        lines.append("@throws MPIException if an argument is unfit, or the call gives an error")
    return ["/**", *(f" * {line}".rstrip() for line in lines), " */"]
