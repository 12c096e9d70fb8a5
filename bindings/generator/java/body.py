"""The statements of a method: check and convert the arguments, call C, and collect the results."""

from ..model import Parameter
from .spelling import element_type, name_of, type_of
from .table import Method

_ARRAY_WRITERS = {
    "int": "ints",
    "long": "longs",
    "boolean": "booleans",
    "int[]": "ranges",
    "Datatype": "datatypes",
}
_SCALAR_READERS = {"int": "intAt", "long": "longAt", "boolean": "booleanAt", "Status": "statusAt"}


class Body:
    def __init__(self, method: Method, receiver: Parameter | None) -> None:
        self.method = method
        self.receiver = receiver
        self.parameters = method.function.parameters_of(large=False)
        self.label = f'"{method.function.name}"'
        self.before: list[str] = []
        self.after: list[str] = []
        self.sizes = dict(method.sizes)
        self.arguments = [self._argument(p) for p in self.parameters]

    def lines(self, result: str | None) -> list[str]:
        function = self.method.function
        call = f"Native.{function.name}({', '.join(self.arguments)})"
        if function.returns.name != "error_code":
            return [f"return {call};"]
        ending = [*self.after]
        if self.method.afterwards:
            ending.append(f"{self.method.afterwards};")
        if result:
            ending.append(f"return {result};")
        running = [] if "anytime" in function.flags else [f"Library.requireRunning({self.label});"]
        if self.method.beforehand:
            running.append(f"{self.method.beforehand};")
        if any("call." in line for line in (*self.before, *self.arguments)):
            status = self._output("status")
            extra = f", {name_of(status)}At" if status else ""
            inner = [*self.before, f"call.finish({call}{extra});", *ending]
            opening = f"try (Call call = Call.begin({self.label})) {{"
            return [*running, opening, *(f"  {line}" for line in inner), "}"]
        if "ends_epoch" in self.method.flags:
            ending.insert(0, "origins.release(retired);")
            self.before.append("long retired = origins.retireIfHeavy();")
        return [*running, *self.before, f"MPIException.check({self.label}, {call});", *ending]

    def _output(self, kind: str) -> Parameter | None:
        return next((p for p in self.parameters if p.kind.name == kind and not p.is_input), None)

    def _next(self, start: Parameter, kind: str) -> Parameter | None:
        """The first parameter of a kind after another: a buffer's count and type follow it."""
        later = self.parameters[self.parameters.index(start) + 1 :]
        return next((p for p in later if p.kind.name == kind), None)

    def _value(self, parameter: Parameter) -> str:
        return "this" if parameter is self.receiver else name_of(parameter)

    def _local(self, parameter: Parameter, address: str) -> str:
        self.before.append(f"long {name_of(parameter)}At = {address};")
        return f"{name_of(parameter)}At"

    def _argument(self, parameter: Parameter) -> str:
        kind, value = parameter.kind, self._value(parameter)
        if kind.name == "buffer":
            address = self._buffer(parameter)
            self._check_order(parameter, address)
            return address
        if not parameter.is_input:
            return self._result(parameter)
        if parameter.is_array:
            return self._array(parameter)
        if kind.name == "string":
            return f'call.string("{value}", {value})'
        if kind.name == "status":
            address = self._local(parameter, f"call.status({value})")
            if parameter.is_output:
                self.after.append(f"{value}.load(call, {address});")
            return address
        if kind.is_handle:
            return self._handle(parameter)
        return f"{value} ? 1 : 0" if kind.name == "logical" else value

    def _handle(self, parameter: Parameter) -> str:
        value = self._value(parameter)
        datatype = next((p for p in self.parameters if p.kind.name == "datatype"), None)
        if parameter.kind.name == "op" and datatype and self.method.owner != "Win":
            return f"call.op({value}, {name_of(datatype)})"
        if "conditional" in parameter.flags:
            return f"Handle.orElse({value}, Abi.MPI_{parameter.kind.name.upper()}_NULL)"
        handle = f'Handle.of({self.label}, "{name_of(parameter)}", {value})'
        if not parameter.is_output:
            return handle
        address = self._local(parameter, f"call.holding({handle})")
        self.after.append(f"{value}.update(call.longAt({address}));")
        return address

    def _length(self, parameter: Parameter) -> str:
        if parameter.name in self.sizes:
            return self.sizes[parameter.name]
        stated = next((p for p in self.parameters if p.name == parameter.length), None)
        if stated:
            return name_of(stated)
        if parameter.length and parameter.length.startswith("MPI_"):
            return parameter.length.replace("_", ".", 1)
        raise ValueError(f"{self.method.name}: the table must give the size of {parameter.name}")

    def _array(self, parameter: Parameter) -> str:
        name, length = name_of(parameter), self._length(parameter)
        writer = _ARRAY_WRITERS[element_type(parameter)]
        if parameter.kind.name == "weight":
            writer = "weights"
        scope = "lastingArrays" if "async" in parameter.flags else "arrays"
        address = self._local(parameter, f'call.{scope}.{writer}("{name}", {name}, {length})')
        if parameter.is_output:
            self.after.append(f"Element.INT.store({name}, 0, {length}, {address});")
        return address

    def _result(self, parameter: Parameter) -> str:
        name, java_type = name_of(parameter), type_of(parameter)
        if parameter.kind.name == "string":
            length = self._length(parameter)
            address = self._local(parameter, f"call.memory({length})")
            value = f"Call.stringAt({address}, {length})"
        elif parameter.is_array:
            length = self._length(parameter)
            address = self._local(parameter, f"call.zeroedInts({length})")
            java_type, value = "int[]", f"Call.intsAt({address}, {length})"
        elif parameter.kind.name == "request":
            address = self._local(parameter, "call.slot()")
            java_type = self.method.result[0] if self.method.result else java_type
            java_type = java_type if java_type == "Prequest" else "Request"
            value = f"call.handOver(new {java_type}(call.longAt({address})))"
        else:
            slot = "lastingSlot" if "async" in parameter.flags else "slot"
            slot = "statusSlot" if java_type == "Status" else slot
            address = self._local(parameter, f"call.{slot}()")
            java_type = "long" if parameter.kind.is_handle else java_type
            reader = "Call.peekLong" if "async" in parameter.flags else None
            value = f"{reader or 'call.' + _SCALAR_READERS[java_type]}({address})"
        if parameter.kind.name != "string_length":
            self.after.append(f"{java_type} {name} = {value};")
        return address

    def _check_order(self, buffer: Parameter, address: str) -> None:
        has_op = any(p.kind.name == "op" for p in self.parameters)
        datatype = self._next(buffer, "datatype")
        if datatype is None or not (has_op or "computes" in self.method.flags):
            return
        name, type_name = name_of(buffer), name_of(datatype)
        self.before.append(
            f'Buffers.requireOrder({self.label}, "{name}", {name}, {address}, {type_name});'
        )
        if self.method.owner == "Win":
            self.before.append(f"requireOrder({self.label}, {type_name});")

    def _items(self, buffer: Parameter, count: Parameter | None) -> str:
        """How many items of its datatype a buffer with no displacements holds."""
        items = name_of(count) if count else "1"
        size = self.sizes.get(buffer.name)
        if count and count.is_array:
            return self.sizes[buffer.name]
        if size:
            return f"(long) {items} * ({size})"
        fetches = self.method.owner == "Win" and self._output("buffer")
        if fetches and not buffer.is_output and self._next(buffer, "op"):
            return f"op == MPI.NO_OP ? 0 : {items}"
        return items

    def _buffer(self, buffer: Parameter) -> str:
        name = name_of(buffer)
        count, datatype = self._next(buffer, "count"), self._next(buffer, "datatype")
        if datatype is None:
            raise ValueError(f"{self.method.name}: no datatype follows {buffer.name}")
        is_async = "async" in buffer.flags
        if is_async and not self._output("request"):
            # The window completes the operation. This is the path that allocates nothing.
            writes = str(buffer.is_output).lower()
            layout = f"{self._items(buffer, count)}, {name_of(datatype)}"
            check = f'Buffers.direct({self.label}, "{name}", {name}, {writes}, {layout})'
            self.after.append(f"origins.keep({name}, {name}At);")
            return self._local(buffer, check)

        displacements = self._next(buffer, "displacement")
        if count and count.is_array and displacements:
            blocks = f"{name}Blocks"
            self.before.append(f"int {blocks} = {self.sizes[buffer.name]};")
            layout_parameters = (count, displacements, datatype)
            self.sizes |= {p.name: blocks for p in layout_parameters}
            layout = ", ".join((*map(name_of, layout_parameters), blocks))
        else:
            layout = f"{self._items(buffer, count)}, {name_of(datatype)}"
        access = "Access.UPDATE" if buffer.is_output else "Access.READ"
        if not buffer.is_input and self._output("status"):
            access = "Access.RECEIVE"
        if condition := self.method.written_if.get(buffer.name):
            access = f"{condition} ? {access} : Access.READ"
        span = f'Span.of({self.label}, "{name}", {layout})'
        taker = "directBuffer" if is_async else "buffer"
        return self._local(buffer, f'call.{taker}("{name}", {name}, {access}, {span})')
