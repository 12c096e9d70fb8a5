"""Which parameters of a function a method takes and gives, and their Java types."""

from enum import Enum

from ..model import Layout, Lifetime, Parameter
from .spelling import ADDRESS_KINDS, capitalised, kind_of, meaning, name_of, type_of
from .table import Method

_ALWAYS_ABSENT = ("argc", "argv", "callback", "extra_state")


class Width(Enum):
    """The overloads of a method. The narrower ones are Open MPI's, and call the first."""

    WIDE = "long counts, and data of any class"
    INT_COUNTS = "int counts"
    INT_ADDRESSES = "int displacements too"


class Signature:
    def __init__(self, method: Method) -> None:
        self.method = method
        self.function = function = method.function
        self.parameters = function.parameters_of(large=False)
        self.label = f'"{function.name}"'
        self.is_constructor = method.name == "new"
        self.is_internal = "internal" in method.flags
        self.receiver = self._receiver()
        self.defaults = self._implied_defaults() | method.defaults
        self.formals = [
            p
            for p in self.parameters
            if self._is_passed(p) and p is not self.receiver and p.name not in self.defaults
        ]
        self.outputs = [p for p in self.parameters if self._is_output(p)]
        self.flag = next((p for p in self.outputs if p.name == "flag" and self.outputs[1:]), None)
        self.results = self._results()
        self.long_counts = self._long_counts()

    def _receiver(self) -> Parameter | None:
        if "static" in self.method.flags:
            return None
        named = [p for p in self.parameters if self.method.defaults.get(p.name) == "this"]
        fitting = [
            p
            for p in self.function.of_kind(kind_of(self.method.owner))
            if not p.is_array and p.is_input != self.is_constructor
        ]
        return next(iter(named + fitting), None)

    def _implied_defaults(self) -> dict[str, str]:
        """A Java array knows its length, so the first array of each length supplies it."""
        defaults = {p.name: "0" for p in self.function.of_kind(*_ALWAYS_ABSENT)}
        for p in reversed(self.parameters):
            if p.kind.name == "string_length" and p.is_input:
                defaults[p.name] = "Call.LONGEST_STRING"
            if p.is_array and p.is_input and any(p.length == q.name for q in self.parameters):
                length = f'Arguments.length({self.label}, "{name_of(p)}", {name_of(p)})'
                defaults[str(p.length)] = (
                    f"isRoot ? {length} : 0" if "at_root" in p.flags else length
                )
        return defaults

    @staticmethod
    def _is_passed(parameter: Parameter) -> bool:
        fills_array = parameter.is_array and parameter.kind.name == "error_code"
        return parameter.is_input or parameter.kind.name == "buffer" or fills_array

    def _is_output(self, parameter: Parameter) -> bool:
        if parameter.kind.name in ("offset", "byte_offset") and not parameter.is_array:
            return parameter.is_output
        is_asked_for = parameter is not self.receiver and parameter.name not in self.defaults
        is_plumbing = parameter.kind.name == "string_length"
        return is_asked_for and not is_plumbing and not self._is_passed(parameter)

    @property
    def filled(self) -> Parameter | None:
        """The result that says how much of the result arrays the call filled."""
        if not any(p.is_array for p in self.outputs):
            return None
        return next((p for p in self.outputs if p.kind.name == "length"), None)

    def output_called(self, name: str) -> Parameter | None:
        if name in ("first", "last"):
            return self.outputs[0 if name == "first" else -1]
        return next((p for p in self.parameters if p.name == name), None)

    def _results(self) -> list[Parameter]:
        if self.method.gives:
            chosen = self.output_called(self.method.gives)
            return [chosen] if chosen else []
        rest = [p for p in self.outputs if p is not self.flag and p is not self.filled]
        return rest if self._is_object(rest) or not self.flag else self.outputs

    @staticmethod
    def _is_object(results: list[Parameter]) -> bool:
        return len(results) > 1 or any(
            type_of(p) not in ("int", "long", "boolean") for p in results
        )

    @property
    def may_give_null(self) -> bool:
        """Null then stands for a flag that is false."""
        has_other_result = self.flag is not None and self.flag not in self.results
        return has_other_result and self._is_object(self.results)

    def _long_counts(self) -> list[Parameter]:
        """The counts of its transfers, if they alone differ in the large-count form."""
        counts = [b.count for b in self.function.buffers if b.layout is Layout.ITEMS]
        counts += [self.function.target.count] if self.function.target else []
        large = [p for p in self.parameters if p.has_large_form]
        return large if all(p in counts for p in large) else []

    def is_address(self, parameter: Parameter) -> bool:
        """Hand-written code checks and keeps the memory that it lends to the library."""
        buffer = self.function.buffer(parameter)
        if parameter.kind.name != "buffer" or buffer is None or not self.is_internal:
            return False
        return buffer.layout is Layout.ADDRESS or buffer.lives is not Lifetime.CALL

    def is_count_object(self, parameter: Parameter) -> bool:
        return self.method.result_class == "Count" and parameter.kind.name == "large_count"

    def type_of(self, parameter: Parameter, width: Width = Width.WIDE) -> str:
        if self.is_address(parameter) or (parameter in self.long_counts and width is Width.WIDE):
            return "long"
        if self.is_count_object(parameter):
            return "Count"
        if parameter.kind.name == "buffer" and width is not Width.WIDE:
            return "java.nio.Buffer" if self.function.request or self.function.target else "Object"
        if parameter.kind.name == "comm" and not parameter.is_input:
            return self.method.result_class or "Comm"
        is_narrowed = width is Width.INT_ADDRESSES and parameter.kind.name in ADDRESS_KINDS
        return type_of(parameter).replace("long", "int") if is_narrowed else type_of(parameter)

    @property
    def result_type(self) -> str:
        if self.function.returns.name != "error_code":
            return "double" if self.function.returns.name == "seconds" else "long"
        if len(self.results) > 1:
            return self.method.result_class or f"{capitalised(self.method.name)}Result"
        if "in_elements" in self.method.flags:
            return "int"
        return self.type_of(self.results[0]) if self.results else "void"

    def takes_heap(self) -> bool:
        """Whether Java learns in time that the operation is complete, and can copy results back."""
        if self.function.target:
            return True
        lifetimes = {buffer.lives for buffer in self.function.buffers}
        return lifetimes <= {Lifetime.CALL, Lifetime.SPLIT_COLLECTIVE}

    def meaning(self, parameter: Parameter) -> str:
        if parameter.kind.name != "buffer":
            return meaning(parameter)
        role = "receives data" if parameter.is_output else "holds the data"
        if self.takes_heap():
            return f"an array, a buffer or a segment that {role}"
        return f"a direct buffer or a native segment that {role}, kept alive while it is in use"
