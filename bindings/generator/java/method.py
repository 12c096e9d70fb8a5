"""One Java method for one line of the table: its signature, Javadoc and overloads."""

import html
import textwrap

from ..model import Parameter
from .body import Body
from .spelling import ADDRESS_KINDS, RECEIVER_KINDS, meaning, name_of, type_of
from .table import Method


class MethodWriter:
    def __init__(self, method: Method) -> None:
        self.method = method
        self.function = method.function
        self.parameters = self.function.parameters_of(large=False)
        self.is_unsupported = "unsupported" in self.function.flags
        self.receiver = self._receiver()
        self.values = self._implied_lengths() | method.values
        self.formals = [
            p
            for p in self.parameters
            if self._is_passed(p) and p is not self.receiver and p.name not in self.values
        ]
        self.outputs = [
            p for p in self.parameters if not self._is_passed(p) and p.kind.name != "string_length"
        ]
        self.result_type, self.result = self._result()

    def text(self) -> str:
        text = self._declaration(self._statements(), narrow=False)
        if any(p.kind.name in ADDRESS_KINDS for p in self.formals):
            text += "\n" + self._declaration([self._widening_call()], narrow=True)
        return text

    def _is_passed(self, parameter: Parameter) -> bool:
        fills_array = parameter.is_array and parameter.kind.name == "error_code"
        return parameter.is_input or parameter.kind.name == "buffer" or fills_array

    def _receiver(self) -> Parameter | None:
        if "static" in self.method.flags:
            return None
        named = [p for p in self.parameters if self.method.values.get(p.name) == "this"]
        kind = RECEIVER_KINDS.get(self.method.owner)
        fitting = [p for p in self.parameters if p.kind.name == kind and p.is_input]
        return next(iter(named + fitting), None)

    def _implied_lengths(self) -> dict[str, str]:
        """A Java array knows its length, so the first array of each length supplies it."""
        names = {p.name for p in self.parameters}
        return {
            p.length: f'Arguments.length("{self.function.name}", "{name_of(p)}", {name_of(p)})'
            for p in reversed(self.parameters)
            if p.is_array and p.is_input and p.length is not None and p.length in names
        }

    def _result(self) -> tuple[str, str | None]:
        if self.method.result:
            return self.method.result
        if self.function.returns.name == "seconds":
            return "double", None
        if not self.outputs:
            return "void", None
        if [p.kind.name for p in self.outputs] == ["logical", "status"]:
            flag, status = map(name_of, self.outputs)
            return "Status", f"{flag} ? {status} : null"
        (output,) = self.outputs
        java_type, name = type_of(output), name_of(output)
        if output.kind.is_handle and output.kind.name != "request":
            return java_type, f"new {java_type}({name})"
        return java_type, name

    def _type(self, parameter: Parameter, narrow: bool = False) -> str:
        if parameter.kind.name == "buffer":
            nonblocking = any(p.kind.name in ("request", "win") for p in self.parameters)
            return "Buffer" if nonblocking else "Object"
        java_type = type_of(parameter)
        is_narrowed = narrow and parameter.kind.name in ADDRESS_KINDS
        return java_type.replace("long", "int") if is_narrowed else java_type

    def _statements(self) -> list[str]:
        if self.is_unsupported:
            return [f'throw MPIException.unsupported("{self.function.name}");']
        locals_ = [
            f"{self._type(p)} {name_of(p)} = {self.values[p.name]};"
            for p in self.parameters
            if p.name in self.values and p is not self.receiver
        ]
        return locals_ + Body(self.method, self.receiver).lines(self.result)

    def _widening_call(self) -> str:
        def widened(parameter: Parameter) -> str:
            name = name_of(parameter)
            if parameter.kind.name not in ADDRESS_KINDS:
                return name
            return f"Arguments.widen({name})" if parameter.is_array else f"(long) {name}"

        prefix = "" if self.result_type == "void" else "return "
        return f"{prefix}{self.method.name}({', '.join(map(widened, self.formals))});"

    def _javadoc(self) -> list[str]:
        if self.is_unsupported:
            origin = f"Transom lacks {{@code {self.function.name}}}, so this always throws."
        else:
            origin = f"Calls {{@code {self.function.name}}}."
        prose = html.escape(f"{self.function.summary} {self.method.note}", quote=False)
        lines = [*textwrap.wrap(f"{prose.strip()} {origin}".strip(), 94), ""]
        lines += [f"@param {name_of(p)} {meaning(p, self._type(p))}" for p in self.formals]
        if self.result_type != "void":
            results = " and ".join(meaning(p, "") for p in self.outputs) or "seconds"
            absent = ", or null if there is none" if "? " in (self.result or "") else ""
            lines.append(f"@return {results}{absent}")
        lines.append("@throws MPIException if an argument is unfit, or the call returns an error")
        return ["/**", *(f" * {line}".rstrip() for line in lines), " */"]

    def _declaration(self, statements: list[str], narrow: bool) -> str:
        is_static = "static" in self.method.flags or self.method.owner == "MPI"
        modifiers = "" if "internal" in self.method.flags else "public "
        modifiers += "static " if is_static else ""
        formals = ", ".join(f"{self._type(p, narrow)} {name_of(p)}" for p in self.formals)
        head = f"{modifiers}{self.result_type} {self.method.name}({formals}) throws MPIException {{"
        lines = [*self._javadoc(), head, *(f"  {line}" for line in statements), "}"]
        return "".join(f"  {line}\n" for line in lines)
