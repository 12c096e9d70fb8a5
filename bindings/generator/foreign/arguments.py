"""The C++ that turns an argument of another ABI, in C or Fortran, into a standard one."""

from dataclasses import dataclass

from .. import extents
from ..c.declarations import declaration, is_pointer, value_type
from ..fortran import conversions as fortran
from ..fortran.procedures import C_ONLY_KINDS, TEXT_KINDS
from ..model import Function, Parameter
from .tables import rule_for

_BY_KIND = {
    "error_code": "ErrorCode",
    "keyval": "Keyval",
    "pvar_handle": "PvarHandle",
    "rank": "Rank",
    "status": "Status",
    "tag": "Tag",
}
_STATES = ("extra_state", "int_extra_state")
_ATTRIBUTES = ("attribute", "int_attribute")

Conversion = fortran.Conversion


def c_handle(kind: str) -> str:
    return "void *" if kind == "file" else "Handle"


@dataclass(frozen=True)
class Call:
    """One exported function."""

    function: Function
    large: bool
    is_fortran: bool

    def declaration(self, parameter: Parameter) -> str:
        kind, name = parameter.kind, parameter.name
        if kind.name == "status":
            return f"{'' if parameter.is_output else 'const '}StatusFields *{name}"
        if self.is_fortran:
            return f"{fortran.element_type(parameter, False)} *{name}"
        if parameter.callback:
            return f"Procedure *{name}"
        spelt = declaration(parameter, self.large)
        return spelt.replace(kind.c_type, c_handle(kind.name), 1) if kind.is_handle else spelt

    def _translation(self, parameter: Parameter) -> str | None:
        if parameter.kind.is_handle:
            return parameter.kind.name.capitalize()
        rule = rule_for(self.function, parameter, "values", "bits", "special")
        return None if rule == "Unchanged" else rule or _BY_KIND.get(parameter.kind.name)

    def _scalar(self, parameter: Parameter) -> str:
        return f"*{parameter.name}" if self.is_fortran else parameter.name

    def value(self, parameter: Parameter) -> str:
        """An input that needs no copy, as the standard ABI has it."""
        if parameter.kind.name == "buffer":
            if self.is_fortran:
                return f"fortran_buffer_in({parameter.name})"
            # No one-sided call takes a special address but MPI_BOTTOM, which is null everywhere.
            is_plain = self.function.target or rule_for(self.function, parameter, "special")
            return parameter.name if is_plain else f"buffer_in({parameter.name})"
        if is_pointer(parameter):
            return parameter.name
        translation, scalar = self._translation(parameter), self._scalar(parameter)
        return f"{translation}::in({scalar})" if translation else scalar

    def _at_root(self, value: str, otherwise: str) -> str:
        root, comm = self.function.root, self.function.communicator
        assert root, self.function.name
        assert comm, self.function.name
        return f"support::is_root({self.value(comm)}, {self.value(root)}) ? {value} : {otherwise}"

    def _if_read(self, parameter: Parameter, value: str, otherwise: str) -> str:
        return self._at_root(value, otherwise) if "at_root" in parameter.flags else value

    def _length(self, parameter: Parameter) -> str | None:
        if buffer := self.function.buffer(parameter):
            return extents.array_length(self.function, buffer, self.value)
        length = next((p for p in self.function.parameters if p.name == parameter.length), None)
        if length is None:
            return None
        count = f"length_of({length.name})" if is_pointer(length) else self._scalar(length)
        return self._if_read(parameter, count, "0")

    def _translated(self, parameter: Parameter, translation: str) -> Conversion:
        name = parameter.name
        if not is_pointer(parameter):
            return Conversion(self.value(parameter))
        if translation == "Status":
            name = f"{'fortran_' if self.is_fortran else ''}status_or_null({name})"
        direction = "inout" if "inout" in parameter.flags else "in" if parameter.is_input else "out"
        arguments = f"<{translation}, Direction::{direction}>({name}"
        if not parameter.is_array:
            return Conversion(f"one{arguments})")
        length = self._length(parameter)
        # The arrays without a stated length list a graph's edges, which are plain ranks.
        return Conversion(f"many{arguments}, {length})" if length else name, may_throw=bool(length))

    def _attribute(self, parameter: Parameter) -> Conversion:
        name = parameter.name
        if parameter.is_input:
            own = fortran.conversion(self.function, parameter, False)
            return own if self.is_fortran else Conversion(name)
        keyval = self.value(self.function.of_kind("keyval")[0])
        found = f"outcome == MPI_SUCCESS && *{self.function.of_kind('logical')[0].name} != 0"
        if not self.is_fortran:
            after = f"if ({found}) give_attribute({keyval}, {name});"
            return Conversion(name, after=after, may_throw=True)
        after = (
            f"if ({found}) {{ give_attribute({keyval}, &{name}_); "
            f"*{name} = attribute_value({keyval}, {name}_); }}"
        )
        return Conversion(f"&{name}_", f"void *{name}_ = nullptr;", after, may_throw=True)

    def _callback(self, parameter: Parameter) -> Conversion:
        assert parameter.callback
        name, c_type = parameter.name, value_type(parameter, self.large)
        if self.function.chapter == "tools":  # There are no events, so these are never called.
            return Conversion(f"reinterpret_cast<{c_type} *>({name})")
        kind = next((p.kind for p in parameter.callback.parameters if p.kind.is_handle), None)
        if not self.function.of_kind(*_STATES):
            assert kind
            handle = "int" if self.is_fortran else c_handle(kind.name)
            caller = f"call_errhandler<{kind.name.capitalize()}, {handle}>"
            if parameter.callback.of_kind("buffer"):
                caller = f"call_reduction<{handle}>"
            return Conversion(f"bound<{c_type}>({caller}, {name})", may_throw=True)
        handle = "std::intptr_t" if self.is_fortran else "Handle"
        relay = f"Relay<{c_type}, {handle}>::call"
        return Conversion(f"bound<{c_type}>({relay}, {self._procedure(parameter)})", may_throw=True)

    def _procedure(self, parameter: Parameter) -> str:
        """What takes a stateful callback's arguments as C passes them."""
        if not self.is_fortran:
            return parameter.name
        own = fortran.conversion(self.function, parameter, False).expression
        return f"as_procedure({own})"

    def _bounded_string(self, parameter: Parameter) -> Conversion:
        name = parameter.name
        limit = rule_for(self.function, parameter, "capacity") or parameter.length or ""
        if parameter.is_input or not limit.startswith("MPI_MAX_"):
            return Conversion(name)
        length = next((p.name for p in self.function.of_kind("string_length")), "nullptr")
        before = f"char {name}_[{limit} + 1];"
        arguments = f"{name}_, {name}, {limit[4:].lower()}, {length}"
        after = f"if (outcome == MPI_SUCCESS) give_string({arguments});"
        return Conversion(f"{name} != nullptr ? {name}_ : nullptr", before, after)

    def _fortran_text(self, parameter: Parameter) -> Conversion:
        name, kind = parameter.name, parameter.kind.name
        if parameter.is_output:
            return fortran.conversion(self.function, parameter, False)
        text = name if kind == "string" else f"fortran_arguments({name})"
        arguments = [self._if_read(parameter, text, "Characters{}")]
        if kind == "string":
            arguments.append(
                f"CString::Trim::{'both_ends' if 'stripped' in parameter.flags else 'trailing'}"
            )
        else:
            arguments += [f"*{length.name}" for length in self.function.of_kind("length")]
        holder = {"string": "CString", "strings": "CStrings", "string_lists": "CStringLists"}[kind]
        return Conversion(f"{holder}({', '.join(arguments)}).data()", may_throw=True)

    def _fortran_only(self, parameter: Parameter) -> Conversion | None:
        kind = parameter.kind.name
        if "c_only" in parameter.flags or kind in C_ONLY_KINDS:
            return Conversion("{}")
        if kind in TEXT_KINDS:
            return self._fortran_text(parameter)
        if kind in ("index", "rank_range", "string_length", *_STATES):
            return fortran.conversion(self.function, parameter, False)
        if kind == "detached_pointer":  # any variable, which is left alone
            return Conversion("&detached", f"void *detached = {parameter.name};")
        return None

    def conversion(self, parameter: Parameter) -> Conversion:
        name, kind = parameter.name, parameter.kind.name
        translation = self._translation(parameter)
        if self.is_fortran and (special := self._fortran_only(parameter)):
            return special
        if kind == "error_code" and parameter.is_array:
            codes = f"fortran_error_codes({name})" if self.is_fortran else name
            return Conversion(f"SpawnCodes({codes})")
        if translation == "TypeContents":
            datatype = self.value(self.function.of_kind("datatype")[0])
            after = f"if (outcome == MPI_SUCCESS) give_contents({datatype}, {name});"
            return Conversion(name, after=after)
        if translation:
            return self._translated(parameter, translation)
        return self._untranslated(parameter)

    def _untranslated(self, parameter: Parameter) -> Conversion:
        name, kind = parameter.name, parameter.kind.name
        if parameter.callback:
            return self._callback(parameter)
        if kind in _ATTRIBUTES:
            return self._attribute(parameter)
        if kind == "string":
            return self._bounded_string(parameter)
        if kind == "weight":
            return Conversion(f"{'fortran_' if self.is_fortran else ''}weights_in({name})")
        if kind == "detached_pointer":
            return Conversion(name, after=f"if (outcome == MPI_SUCCESS) give_detached({name});")
        return Conversion(self.value(parameter))
