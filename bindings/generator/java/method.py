"""The Java text for one binding: its overloads, each with its Javadoc."""

from ..model import InPlace, Parameter
from .annotations import Hook
from .body import Body
from .javadoc import javadoc
from .rules import Rules
from .signature import Signature, Width
from .spelling import name_of
from .table import Method


class MethodWriter:
    def __init__(self, method: Method, rules: Rules, hooks: list[Hook]) -> None:
        self.method = method
        self.function = method.function
        self.signature = Signature(method)
        self.rules = rules
        self.hooks = hooks

    def text(self) -> str:
        signature = self.signature
        general = self._body().general()
        if signature.is_constructor:
            general.insert(0, f"this(Abi.MPI_{self.method.owner.upper()}_NULL);")
        if self.function.target:
            # Kept apart, so that the compiler finds the usual case small enough to inline.
            name = f"{self.method.name}Generally"
            quick = self._body().quick(f"{name}({', '.join(map(name_of, signature.formals))})")
            formals = self._formals(signature)
            head = f"private {signature.result_type} {name}({formals}) throws MPIException"
            parts = [self._declaration(signature, quick), _indented([*_block(head, general)])]
        else:
            parts = [self._declaration(signature, general)]
        for form in (signature, *map(Signature, self.method.shorter_forms)):
            written = {self._formals(signature)}
            for width in [] if signature.is_internal else Width:
                if self._formals(form, width) not in written:
                    written.add(self._formals(form, width))
                    parts.append(self._declaration(form, [self._delegation(form, width)], width))
        return "\n".join(parts)

    def _body(self) -> Body:
        return Body(self.signature, self.rules, self.hooks)

    @staticmethod
    def _formals(form: Signature, width: Width = Width.WIDE) -> str:
        return ", ".join(f"{form.type_of(p, width)} {name_of(p)}" for p in form.formals)

    def _default(self, value: str) -> str:
        if not value.startswith("IN_PLACE_OR "):
            return value
        buffer = next(b for b in self.function.buffers if b.in_place is InPlace.ROOT)
        is_root = self.rules.may_be_in_place(
            self.function,
            buffer,
            lambda p: f"live({self.signature.label})" if p.kind.is_handle else name_of(p),
        )
        return f"{is_root} ? Buffers.IN_PLACE : {value.split()[1]}"

    def _delegation(self, form: Signature, width: Width) -> str:
        """A narrow overload calls the wide one of its form, and that calls the longest form."""

        def argument(parameter: Parameter) -> str:
            name, wide = name_of(parameter), form.type_of(parameter)
            if parameter not in form.formals:
                return self._default(form.defaults[parameter.name])
            if form.type_of(parameter, width) == wide:
                return name
            return f"Arguments.widen({name})" if parameter.is_array else f"({wide}) {name}"

        callee = self.signature if width is Width.WIDE else form
        arguments = ", ".join(map(argument, callee.formals))
        if form.is_constructor:
            return f"this({arguments});"
        return f"{'' if form.result_type == 'void' else 'return '}{self.method.name}({arguments});"

    def _javadoc(self, form: Signature) -> list[str]:
        result = ""
        if form.result_type != "void":
            result = " and ".join(map(form.meaning, form.results)) or "the result"
            result += ", in base elements" if "in_elements" in self.method.flags else ""
            result += ", or null if there is none" if form.may_give_null else ""
        parameters = {name_of(p): form.meaning(p) for p in form.formals}
        throws = "unchecked" not in self.method.flags
        return javadoc(self.function, form.method.note, parameters, result, throws)

    def _declaration(self, form: Signature, body: list[str], width: Width = Width.WIDE) -> str:
        head = "" if form.is_internal else "public "
        if form.is_constructor:
            head += self.method.owner
        else:
            head += f"{'' if form.receiver else 'static '}{form.result_type} {self.method.name}"
        head += f"({self._formals(form, width)})"
        if "unchecked" in self.method.flags:
            rethrow = ["} catch (MPIException failure) {", "  throw Arguments.unchecked(failure);"]
            body = [*_block("try", body)[:-1], *rethrow, "}"]
        else:
            head += " throws MPIException"
        return _indented([*self._javadoc(form), *_block(head, body)])


def _block(head: str, body: list[str]) -> list[str]:
    return [f"{head} {{", *(f"  {line}" for line in body), "}"]


def _indented(lines: list[str]) -> str:
    return "".join(f"  {line}\n" for line in lines)
