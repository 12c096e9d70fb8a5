"""The statements of a method: check and convert the arguments, call C, and collect the results."""

from ..model import Blocks, Buffer, Effect, Layout, Lifetime, Parameter
from .annotations import Hook
from .results import Results
from .rules import Rules
from .signature import Signature
from .spelling import element_type, name_of

_ARRAY_WRITERS = {
    "int": "ints",
    "long": "longs",
    "boolean": "booleans",
    "int[]": "ranges",
    "Datatype": "handles",
    "Info": "handles",
}
_RAW_KINDS = ("argc", "argv", "callback", "extra_state")


class Body:
    """Each argument becomes a local, in an order that lets later ones use the earlier."""

    def __init__(self, signature: Signature, rules: Rules, hooks: list[Hook]) -> None:
        self.signature = signature
        self.function = signature.function
        self.label = signature.label
        self.rules = rules
        self.hooks = [hook for hook in hooks if hook.applies_to(self.function)]
        self.before: list[str] = []
        self.always: list[str] = []
        """After the call, even if it failed."""
        self.after: list[str] = []
        self.arguments: dict[str, str] = {}
        self.finisher = "call"

    def general(self) -> list[str]:
        """The body that takes any arguments."""
        parameters = self.signature.parameters
        for p in sorted(parameters, key=lambda p: (p.kind.name == "buffer", p.is_array)):
            self.arguments[p.name] = self._argument(p)
        if self.function.returns.name != "error_code":
            return [f"return {self._native()};"]
        self._track_completion()
        results = Results(self.signature, self.arguments, self._length)
        ending = [*self.after, *results.locals(), *self._hand_over()]
        ending += [*self._hook_calls("After"), *results.ending()]
        opening = [*self._entry(), *self._default_locals()]
        if not any("call." in line or "(call," in line for line in (*self.before, *ending)):
            check = f"MPIException.check({self.label}, {self._native()});"
            return [*opening, *self.before, check, *ending]
        finish = f"{self.finisher}.finish(code, {self._status()});"
        inner = [*self.before, f"int code = {self._native()};", *self.always, finish, *ending]
        is_lasting = self.function.request or any(self._outlasts(b) for b in self.function.buffers)
        begin = f"Call.{'beginLasting' if is_lasting else 'begin'}({self.label})"
        return [*opening, f"try (Call call = {begin}) {{", *(f"  {line}" for line in inner), "}"]

    def quick(self, fallback: str) -> list[str]:
        """A one-sided call on native memory that plainly fits. It allocates at most its request."""
        target, request = self.function.target, self.function.request
        assert target
        names = [name_of(buffer.parameter) for buffer in self.function.buffers]
        lines = self._entry()
        for name, buffer in zip(names, self.function.buffers, strict=True):
            lines.append(f"long {name}At = {self._fitting(buffer)};")
        doubts = [f"({' | '.join(f'{name}At' for name in names)}) < 0"]
        if target.count:
            doubts.append(f"{name_of(target.count)} != (int) {name_of(target.count)}")
        doubts += ["hasSwappedPart"] if self._computes() else []
        leave = [f"  return {fallback};"] if request else [f"  {fallback};", "  return;"]
        lines += [f"if ({' || '.join(doubts)}) {{", *leave, "}"]
        for p in self.signature.parameters:
            is_buffer = p.kind.name == "buffer"
            self.arguments[p.name] = f"{name_of(p)}At" if is_buffer else self._argument(p)
        call = [*self.before, f"MPIException.check({self.label}, {self._small_native()});"]
        if not request:
            return lines + call + [f"origins.keep({name}, {name}At);" for name in names]
        inner = [
            *call,
            f"Request request = new Request(call.longAt({self.arguments[request.name]}));",
            "if (request.value() != Library.COMPLETED) {",
            *(f"  call.keeping({name}, {name}At);" for name in names),
            "  call.handOver(request);",
            "}",
            "return request;",
        ]
        opening = f"try (Call call = Call.begin({self.label})) {{"
        return [*lines, opening, *(f"  {line}" for line in inner), "}"]

    def _entry(self) -> list[str]:
        is_anytime = "anytime" in self.function.flags
        running = [] if is_anytime else [f"Library.requireRunning({self.label});"]
        return running + self._hook_calls("Before")

    def _hook_calls(self, moment: str) -> list[str]:
        return [hook.statement(self.function) for hook in self.hooks if hook.moment == moment]

    def _default_locals(self) -> list[str]:
        signature, root = self.signature, self.function.root
        lines = []
        if root and any("at_root" in p.flags for p in signature.parameters):
            lines.append(f"boolean isRoot = {name_of(root)} == getRank();")
        return lines + [
            f"{signature.type_of(p)} {name_of(p)} = {signature.defaults[p.name]};"
            for p in signature.parameters
            if p.name in signature.defaults
            and p.is_input
            and p is not signature.receiver
            and p.kind.name not in _RAW_KINDS
        ]

    def _small_native(self) -> str:
        values = (
            f"{'(int) ' if p in self.signature.long_counts else ''}{self.arguments[p.name]}"
            for p in self.signature.parameters
        )
        return f"Native.{self.function.name}({', '.join(values)})"

    def _native(self) -> str:
        counts = self.signature.long_counts
        if not counts:
            return self._small_native()
        fits = " && ".join(f"{name_of(p)} == (int) {name_of(p)}" for p in counts)
        values = ", ".join(self.arguments[p.name] for p in self.signature.parameters)
        return f"{fits} ? {self._small_native()} : Native.{self.function.c_name(True)}({values})"

    def _status(self) -> str:
        statuses = [p for p in self.function.of_kind("status") if not (p.is_input or p.is_array)]
        return self.arguments[statuses[0].name] if statuses else "0"

    def _value(self, parameter: Parameter) -> str:
        return "this" if parameter is self.signature.receiver else name_of(parameter)

    def _local(self, parameter: Parameter, value: str, suffix: str = "At") -> str:
        if "at_root" in parameter.flags:
            value = f"isRoot ? {value} : {self._null(parameter)}"
        self.before.append(f"long {name_of(parameter)}{suffix} = {value};")
        return f"{name_of(parameter)}{suffix}"

    @staticmethod
    def _null(parameter: Parameter) -> str:
        is_handle = parameter.kind.is_handle and not parameter.is_array
        return f"Abi.MPI_{parameter.kind.name.upper()}_NULL" if is_handle else "0"

    def _argument(self, parameter: Parameter) -> str:
        if parameter.kind.name in _RAW_KINDS:
            return self.signature.defaults[parameter.name]
        if parameter.kind.name == "buffer":
            return self._buffer(parameter)
        if not parameter.is_input:
            return self._result(parameter)
        if parameter.is_array:
            return self._array(parameter)
        return self._handle(parameter) if parameter.kind.is_handle else self._scalar(parameter)

    def _scalar(self, parameter: Parameter) -> str:
        kind, value = parameter.kind.name, self._value(parameter)
        if kind == "string":
            return self._local(parameter, f'call.string("{value}", {value})')
        if kind in ("strings", "string_lists"):
            least = next((name_of(p) for p in self.function.of_kind("length")), "0")
            return self._local(parameter, f'call.arrays.strings("{value}", {value}, {least})')
        if kind == "status":
            address = self._local(parameter, f"call.status({value})")
            if parameter.is_output:
                self.after.append(f"call.load({value}, {address});")
            return address
        if self.signature.is_count_object(parameter):
            return f"Count.of({self.label}, {value})"
        if parameter.is_output:
            return self._local(parameter, f"call.holding({value})")
        # The library only knows whether an attribute is set. Its value stays in Java.
        return {"logical": f"{value} ? 1 : 0", "attribute": "0"}.get(kind, value)

    def _handle(self, parameter: Parameter) -> str:
        kind, value = parameter.kind.name, self._value(parameter)
        datatypes = self.function.of_kind("datatype")
        takes_null = kind == "request" and (
            self.function.completion or "nullable" in parameter.flags
        )
        if kind == "op" and datatypes and not self.function.target:
            handle = f"call.op({value}, {name_of(datatypes[0])})"
        elif takes_null or ("conditional" in parameter.flags and "at_root" not in parameter.flags):
            handle = f"Handle.orElse({value}, {self._null(parameter)})"
        else:
            handle = f'Handle.of({self.label}, "{name_of(parameter)}", {value})'
        if not parameter.is_output and "by_reference" not in parameter.flags:
            return self._local(parameter, handle, "Handle")
        address = self._local(parameter, f"call.holding({handle})")
        if parameter.is_output:
            taker = "settle" if kind == "request" and self.function.completion else "update"
            self.always.append(f"{value}.{taker}(call.longAt({address}));")
        return address

    def _rule_value(self, parameter: Parameter) -> str:
        if parameter.kind.name == "buffer":
            return f"Buffers.marker({name_of(parameter)})"
        return self.arguments[parameter.name]

    def _length(self, parameter: Parameter) -> str:
        if parameter.implied is None:
            length = str(parameter.length)
            is_constant = length.startswith("MPI_")
            return f"MPI.{length[4:]}" if is_constant else name_of(self.function.parameter(length))
        rule, source = parameter.implied.rule, self.function.parameter(parameter.implied.source)
        if rule == "blocks":
            buffer = self.function.buffer(source)
            assert buffer
            local = f"{name_of(source)}Blocks"
            length = self.rules.array_length(self.function, buffer, self._rule_value)
            if f"int {local} = {length};" not in self.before:
                self.before.append(f"int {local} = {length};")
            return local
        if rule == "dimensions":
            return f"Native.dimensionCount({self.arguments[source.name]})"
        if not source.is_array:
            return name_of(source)
        length = self._length(source)
        return length if rule == "as" else f"Arguments.{rule}({name_of(source)}, {length})"

    def _array(self, parameter: Parameter) -> str:
        name = name_of(parameter)
        if parameter.kind.name == "request":
            self.finisher = f"{name}Array"
            is_started = str("started" in parameter.flags).lower()
            array = f"new RequestArray(call, {name}, {is_started})"
            self.before.append(f"RequestArray {self.finisher} = {array};")
            return f"{self.finisher}.handles"
        length = self._length(parameter)
        writer = _ARRAY_WRITERS[element_type(parameter)]
        writer = "weights" if parameter.kind.name == "weight" else writer
        address = self._local(parameter, f'call.arrays.{writer}("{name}", {name}, {length})')
        if parameter.is_output:
            self.after.append(f"Element.INT.store({name}, 0, {length}, {address});")
        return address

    def _result(self, parameter: Parameter) -> str:
        name, kind = name_of(parameter), parameter.kind
        if self.signature.defaults.get(parameter.name) == "null":
            return "0"
        if parameter in self.signature.formals:
            # Only the root knows how many codes there are, so only there can the array be checked.
            length = self._length(parameter)
            codes = f'call.arrays.ints("{name}", {name}, {length})'
            address = self._local(parameter, f"isRoot && {name} != null ? {codes} : 0")
            store = f"Element.INT.store({name}, 0, {address} == 0 ? 0 : (int) {length}, {address});"
            self.always.append(store.replace("(int) ", "") if "sum(" not in length else store)
            return address
        if parameter is self.signature.receiver:
            address = self._local(parameter, f"call.holding({self._null(parameter)})")
            self.after.append(f"update(call.longAt({address}));")
            return address
        if parameter.is_array:
            size = "Status.BYTES" if kind.name == "status" else "Long.BYTES"
            return self._local(parameter, f"call.zeroes({self._length(parameter)}, {size})")
        room = {"string": "call.stringRoom()", "status": "call.statusSlot()"}.get(kind.name)
        if "async" in parameter.flags:
            room = "call.zeroes(1, Long.BYTES)"
        return self._local(parameter, room or "call.slot()")

    def _computes(self) -> bool:
        """Whether the call reads values, and does not only move bytes."""
        target = self.function.target
        compares = target is not None and target.effect is Effect.COMPARE_AND_SWAP
        return compares or bool(self.function.of_kind("op"))

    @staticmethod
    def _outlasts(buffer: Buffer) -> bool:
        return buffer.lives in (Lifetime.EPOCH, Lifetime.SPLIT_COLLECTIVE)

    def _fitting(self, buffer: Buffer) -> str:
        assert buffer.datatype
        count = name_of(buffer.count) if buffer.count else "1"
        if buffer.is_ignored_by_no_op:
            count = f"{name_of(self.function.of_kind('op')[0])} == MPI.NO_OP ? 0 : {count}"
        facts = f"{str(buffer.is_written).lower()}, {str(self._computes()).lower()}"
        shape = f"{count}, {self._value(buffer.datatype)}"
        return f"Buffers.fitting({name_of(buffer.parameter)}, {shape}, {facts})"

    def _buffer(self, parameter: Parameter) -> str:
        name, buffer = name_of(parameter), self.function.buffer(parameter)
        assert buffer
        if self.signature.is_address(parameter):
            return name
        if buffer.layout is Layout.ADDRESS:
            if not self.function.completion:
                raise ValueError(f"{self.function.name}: {parameter.name} has no extent to check")
            return "splitAddress"
        uses = ["Buffers.MAY_COPY"] if self.signature.takes_heap() else []
        uses += ["Buffers.COMPUTES"] if self._computes() else []
        if not parameter.is_input and self._status() != "0":
            uses.append("Buffers.RECEIVES")
        count = name_of(buffer.count) if buffer.count else "1"
        if buffer.count and buffer.count.is_array:
            count = f"Arguments.sum({count}, {self._length(buffer.count)})"
        has_type = buffer.datatype is not None and not buffer.datatype.is_array
        datatype = self._value(buffer.datatype) if buffer.datatype and has_type else "MPI.BYTE"
        facts = " | ".join([self.rules.span(self.function, buffer, self._rule_value), *uses])
        checked = f'Buffers.address(call, "{name}", {name}, {count}, {datatype}, {facts})'
        is_one_block = buffer.blocks is Blocks.ONE and buffer.in_place_blocks is None
        if buffer.layout not in (Layout.ITEMS, Layout.ELEMENT) or not is_one_block:
            return self._local(parameter, checked)
        address = self._local(parameter, f"call.keeping({name}, {self._fitting(buffer)})")
        self.before += [f"if ({address} < 0) {{", f"  {address} = {checked};", "}"]
        return address

    def _track_completion(self) -> None:
        target, completion = self.function.target, self.function.completion
        if target and self._computes():
            self.before.append(f"requireOrder({self.label}, {name_of(target.datatype)});")
        if completion and completion.handle.kind.name == "file":
            self.after.append("endSplit();")
        if completion and completion.handle.kind.name == "win":
            rank = name_of(completion.rank) if completion.rank else "CopiedOrigins.ALL"
            self.before.append(f"Held[] due = copies.boundFor({rank});")
            self.after.append("Held.finishAll(due);")
            if self.function.closes and not completion.rank:
                self.before.append("long retired = origins.retireIfHeavy();")
                self.after.append("origins.release(retired);")

    def _hand_over(self) -> list[str]:
        """Gives what the operation still uses to the object that learns of its completion."""
        request, target = self.function.request, self.function.target
        if request:
            lines = [f"call.handOver({name_of(request)});"]
            if target:
                lines.append(f"copies.add({name_of(target.rank)}, {name_of(request)});")
            return lines
        if target:
            return [f"copies.add({name_of(target.rank)}, call.handOver());"]
        split = [b for b in self.function.buffers if b.lives is Lifetime.SPLIT_COLLECTIVE]
        return [f"beginSplit(call.handOver(), {self.arguments[b.name]});" for b in split]
