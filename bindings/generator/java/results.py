"""Reads a call's results into Java objects, and makes the class that holds several."""

from collections.abc import Callable
from dataclasses import dataclass

from ..model import Parameter
from .signature import Signature
from .spelling import capitalised, element_meaning, element_type, name_of

_READERS = {"int": "int", "long": "long", "boolean": "boolean"}


@dataclass(frozen=True)
class _Member:
    getter: str
    java_type: str
    value: str
    meaning: str

    @property
    def field(self) -> str:
        word = self.getter.removeprefix("get")
        return word[0].lower() + word[1:]


def _members(signature: Signature) -> list[_Member]:
    def member(getter: str, parameter: Parameter) -> _Member:
        java_type = signature.type_of(parameter)
        return _Member(getter, java_type, name_of(parameter), element_meaning(parameter))

    stated = {
        getter: (signature.output_called(value), value)
        for getter, value in signature.method.getters.items()
    }
    members = []
    for p in signature.results:
        default = ("is" if p.kind.name == "logical" else "get") + capitalised(name_of(p))
        members.append(member(next((g for g, (q, _) in stated.items() if q is p), default), p))
    for getter, (parameter, value) in stated.items():
        if parameter is None:
            members.append(_Member(getter, "boolean", value, f"whether it is {getter[2:].lower()}"))
        elif parameter not in signature.results:
            members.append(member(getter, parameter))
    return members


def _accessors(member: _Member) -> str:
    if not member.java_type.endswith("[]"):
        head = f"public {member.java_type} {member.getter}()"
        body = f"    return {member.field};\n"
        return f"  /** {{@return {member.meaning}}} */\n  {head} {{\n{body}  }}\n"
    return (
        f"  /**\n   * {{@return {member.meaning}}}\n   *\n   * @param i which one\n   */\n"
        f"  public {member.java_type[:-2]} {member.getter}(int i) {{\n"
        f"    return {member.field}[i];\n  }}\n\n"
        f"  /** {{@return how many values {{@link #{member.getter}}} has}} */\n"
        f"  public int {member.getter}Count() {{\n    return {member.field}.length;\n  }}\n"
    )


def result_class(signature: Signature) -> str:
    name, members = signature.result_type, _members(signature)
    formals = ", ".join(f"{m.java_type} {m.field}" for m in members)
    modifiers = "" if signature.is_internal else "public "
    return "".join(
        [
            f"package mpi;\n\n/** What {{@code {signature.function.name}}} gives. */\n",
            f"{modifiers}final class {name} {{\n",
            *(f"  private final {m.java_type} {m.field};\n" for m in members),
            "\n  /**\n   * Holds the values.\n   *\n",
            *(f"   * @param {m.field} {m.meaning}\n" for m in members),
            f"   */\n  public {name}({formals}) {{\n",
            *(f"    this.{m.field} = {m.field};\n" for m in members),
            "  }\n",
            *(f"\n{_accessors(m)}" for m in members),
            "}\n",
        ]
    )


class Results:
    def __init__(
        self, signature: Signature, addresses: dict[str, str], length: Callable[[Parameter], str]
    ) -> None:
        self.signature = signature
        self.addresses = addresses
        self.length = length

    def locals(self) -> list[str]:
        signature, lines = self.signature, []
        order = sorted(
            signature.outputs,
            key=lambda p: (p is not signature.flag, p.kind.name == "status", p.is_array),
        )
        for p in order:
            declared = "" if p.is_input else f"{signature.type_of(p)} "
            lines.append(f"{declared}{name_of(p)} = {self._read(p)};")
            if p is signature.flag and signature.may_give_null:
                lines += [f"if (!{name_of(p)}) {{", "  return null;", "}"]
        return lines

    def ending(self) -> list[str]:
        signature = self.signature
        if len(signature.results) > 1:
            values = ", ".join(member.value for member in _members(signature))
            return [f"return new {signature.result_type}({values});"]
        values = "".join(map(name_of, signature.results))
        if "in_elements" in signature.method.flags:
            values = f"{self._datatype()}.inElements({signature.label}, {values})"
        return [f"return {values};"] if values else []

    def _datatype(self) -> str:
        """The one datatype that the call takes, from which its results have their base element."""
        given = [p for p in self.signature.function.of_kind("datatype") if p.is_input]
        if len(given) != 1 or given[0].is_array:
            return "null"
        return "this" if given[0] is self.signature.receiver else name_of(given[0])

    def _read_array(self, parameter: Parameter, index: str | None) -> str:
        address, filled = self.addresses[parameter.name], self.signature.filled
        place = f"{address}, {name_of(filled) if filled else self.length(parameter)}"
        if parameter.kind.name == "status":
            return f"Status.arrayAt({place}, {index or 'null'})"
        if parameter.kind.name == "datatype":
            return f"Datatype.of(Call.longsAt({place}), {self._datatype()})"
        return f"Call.{_READERS[element_type(parameter)]}sAt({place})"

    def _read(self, parameter: Parameter) -> str:
        signature, kind = self.signature, parameter.kind
        address, java_type = self.addresses[parameter.name], signature.type_of(parameter)
        index = next((name_of(p) for p in signature.outputs if p.kind.name == "index"), None)
        if parameter.is_array:
            return self._read_array(parameter, index)
        if java_type in _READERS:
            return f"call.{java_type}At({address})"
        is_async = "async" in parameter.flags
        value = f"Call.longsAt({address}, 1)[0]" if is_async else f"call.longAt({address})"
        return {
            "string": f"Call.stringAt({address})",
            "status": f"call.load(new Status({index or ''}), {address})",
            "attribute": f"attribute(keyval, {value})",
            "datatype": f"Datatype.of({value}, {self._datatype()})",
            "errhandler": f"Errhandler.of({value})",
        }.get(kind.name, f"new {java_type}({value})")
