"""Arguments that are buffers, and the ones that depend on them."""

from .. import extents
from ..model import Buffer, InPlace, Layout, Lifetime, Ranks
from .call import Call, Given, variable
from .expressions import python_expression


def loans(call: Call) -> str:
    """Of the handle that the call makes, or else of the one that it works on."""
    made = [variable(p) for p in call.function.of_kind("win") if not p.is_input]
    holder = next(iter(made), "self" if call.has_self else None)
    return f"Loans::of({holder})" if holder else "Loans::of_process()"


def _access(call: Call, buffer: Buffer) -> str:
    return f"Access({extents.is_written(call.function, buffer, call.value)})"


def _use(call: Call, given: Given, buffer: Buffer) -> str:
    rules = call.function, buffer, call.value
    is_optional = buffer.at in (Ranks.ROOT, Ranks.LEAVES, Ranks.PARTICIPANTS)
    in_place = "false"
    if buffer.in_place is not InPlace.NEVER:
        in_place = f"{given.source}.is_none() && {extents.may_be_in_place(*rules)}"
    # A one-sided call checks its buffer whatever its target is, which spares the fast path a test.
    # The blocks of a packed buffer differ in size, so its count is that of the whole.
    is_one_block = call.function.target or buffer.layout is Layout.PACKED
    blocks = "1" if is_one_block else extents.blocks(*rules)
    members = given.label, _access(call, buffer), blocks, str(is_optional).lower(), in_place
    return f"Use{{{', '.join(members)}}}"


def _add_bytes(call: Call, given: Given, buffer: Buffer) -> list[str]:
    name, source = variable(buffer.parameter), given.source
    if default := given.keyword.default:
        own = f"py::reinterpret_borrow<py::object>({source})"
        source = f"{source}.is_none() ? {python_expression(default, [])} : {own}"
        call.before.append(f"const py::object {name}_object = {source};")
        source = f"{name}_object"
    call.before.append(f"const Bytes {name}({source}, {given.label}, {_access(call, buffer)});")
    call.annotations[given.keyword.name] = "Buffer | None"
    if buffer.lives in (Lifetime.WINDOW, Lifetime.ATTACHED):
        call.on_success.append(f"{loans(call)}.lend({name}, {source});")
    elif buffer.layout is Layout.ADDRESS and call.has_self:
        call.on_success.append(f"{loans(call)}.give_back({name}.address);")
    return [f"{name}.address", f"{name}.size"]


def _add_blocks(call: Call, given: Given, buffer: Buffer) -> list[str]:
    name = variable(buffer.parameter)
    has_many_types = buffer.shape[-1].is_array
    arguments = f"{given.source}, {_use(call, given, buffer)}, {str(has_many_types).lower()}"
    call.before.append(f"auto *const {name} = new BlockMessage({arguments});")
    call.before.append(f"const py::object {name}_owner = own({name});")
    call.kept.append(f"{name}_owner")
    types = "datatypes.data()" if has_many_types else "datatype"
    return [f"{name}->{m}" for m in ("address", "counts.data()", "displacements.data()", types)]


def _add_message(call: Call, given: Given, buffer: Buffer) -> list[str]:
    name = variable(buffer.parameter)
    call.before.append(f"const Message {name}({given.source}, {_use(call, given, buffer)});")
    call.sizes.append(f"{name}.size")
    call.kept.append(f"{name}.owner")
    members = ["address", "count", "datatype"] if buffer.count else ["address", "datatype"]
    return [f"{name}.{member}" for member in members]


def _relate_operands(call: Call, source: Buffer, result: Buffer, counts: Given | None) -> None:
    operands = f"{variable(source.parameter)}, {variable(result.parameter)}"
    count, datatype = (parameter.name for parameter in source.shape)
    if source.in_place is not InPlace.NEVER:
        call.values[source.name] = f"input_address({operands})"
    if counts and (comm := call.function.communicator):
        made = f"to_scattered_counts({counts.source}, {operands}, {call.value(comm)})"
        call.before.append(f"auto *const counts = new std::vector<std::int64_t>({made});")
        call.before.append("const py::object counts_owner = own(counts);")
        call.annotations[counts.keyword.name] = "Integers | None"
        call.values[count] = "counts->data()"
        call.kept.append("counts_owner")
    else:
        call.before.append(f"const Message &operand = agree({operands});")
        call.values |= {count: "operand.count", datatype: "operand.datatype"}


def _relate_elements(call: Call, elements: list[Buffer]) -> None:
    assert call.function.target
    result, rank = variable(elements[-1].parameter), call.function.target.rank
    for buffer in elements:
        matters = extents.matters(call.function, buffer, call.value)
        if buffer.is_ignored_by_no_op:  # there it may be None, but like mpi4py, no other size
            is_given = f"{variable(buffer.parameter)}.owner"
            matters = f"({matters}) || ({is_given} && {call.value(rank)} != MPI_PROC_NULL)"
        call.before.append(
            f"if ({matters}) require_element({variable(buffer.parameter)}, {result});"
        )


def add_target(call: Call, given: Given) -> None:
    names = [variable(buffer.parameter) for buffer in call.function.buffers]
    local = names[0] if len(names) == 1 else f"first_given({', '.join(names)})"
    call.before.append(f"const Target target({given.source}, {local});")
    call.annotations[given.keyword.name] = "TargetSpec"
    for member in ("displacement", "count", "datatype"):
        call.values[getattr(call.function.target, member).name] = f"target.{member}"


def add_buffers(call: Call, arguments: list[Given]) -> None:
    """Call this once the plain values, on which the description's rules depend, are in place."""
    function, counts = call.function, None
    for given in arguments:
        buffer = function.buffer(given.parameter)
        if buffer is None or given.parameter != buffer.parameter:
            counts = given
            continue
        call.annotations[given.keyword.name] = "BufSpec"
        if buffer.layout is Layout.VECTOR:
            values = _add_blocks(call, given, buffer)
        elif buffer.datatype or function.completion:  # the end of a split collective
            values = _add_message(call, given, buffer)
        else:
            values = _add_bytes(call, given, buffer)
        for parameter, value in zip((buffer.parameter, *buffer.shape), values, strict=False):
            call.values[parameter.name] = value
    buffers = list(function.buffers)
    if buffers and buffers[0].layout is Layout.ELEMENT:
        _relate_elements(call, buffers)
    elif len(buffers) == 2 and buffers[0].count and buffers[0].count == buffers[1].count:
        _relate_operands(call, buffers[0], buffers[1], counts)
