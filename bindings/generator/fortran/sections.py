"""The C++ that serves a call whose buffers' descriptors need a closer look.

Such a buffer is an array section with gaps, or an array that may be too small.
"""

from dataclasses import dataclass, field

from .. import extents
from ..c.declarations import value_type
from ..model import Blocks, Buffer, Function, Layout, Lifetime, Parameter
from .conversions import c_value

_STAGED_LIFETIMES = (Lifetime.CALL, Lifetime.REQUEST, Lifetime.PERSISTENT_REQUEST)


@dataclass
class SectionPlan:
    arguments: dict[str, str] = field(default_factory=dict)
    """The expressions that replace some of the caller's arguments."""
    before: list[str] = field(default_factory=list)
    after: list[str] = field(default_factory=list)


def quick_test(buffer: Buffer, checks_whole_arrays: bool, only_vectors: bool = True) -> str:
    """Whether C may have the array's address with no more ado. It calls nothing."""
    if not checks_whole_arrays or buffer.layout is Layout.ADDRESS:
        return f"is_contiguous({buffer.name})"
    if buffer.blocks is not Blocks.ONE or buffer.in_place_blocks:
        return f"{buffer.name}->rank == 0"
    count = c_value(buffer.count) if buffer.count else "1"
    size = f"{count}, {c_value(buffer.datatype)}" if buffer.datatype else count
    return f"surely_holds<{str(only_vectors).lower()}>({buffer.name}, {size})"


def _is_described(function: Function, buffer: Buffer) -> bool:
    """Whether a datatype can stand for its section. A collective's would have to suit all ranks."""
    others = [p for other in function.buffers if other is not buffer for p in other.shape]
    return (
        buffer.layout is Layout.ITEMS
        and buffer.blocks is Blocks.ONE
        and not any(parameter in others for parameter in buffer.shape)
        and not (function.is_collective and function.communicator)
    )


def _room_check(function: Function, buffer: Buffer, is_staged: bool) -> str:
    def value(parameter: Parameter) -> str:
        if parameter.kind.name == "buffer":
            return f"c_buffer({parameter.name}->base_addr)"
        if parameter.kind.is_handle and parameter.is_array:
            length = extents.array_length(function, buffer, value)
            return f"HandleArray<{parameter.kind.c_type}>({parameter.name}, {length}).data()"
        return c_value(parameter)

    name = buffer.name
    condition = f"(checks_whole_arrays && is_whole_array({name}))"
    if is_staged:
        condition += f" || has_gaps({name})"
    is_exposed = buffer.layout is Layout.BYTES and function.of_kind("win")
    error_class = "MPI_ERR_SIZE" if is_exposed else "MPI_ERR_COUNT"
    span = extents.span(function, buffer, value)
    return f'if ({condition}) require_room({name}, "{name}", {span}, {error_class});'


def _describe(plan: SectionPlan, buffer: Buffer, large: bool) -> None:
    name, (count, datatype) = buffer.name, buffer.shape
    plan.before += [
        f'DescribedSection {name}_({name}, "{name}", *{count.name}, *{datatype.name});',
        f"auto {count.name}_ = static_cast<{value_type(count, large)}>({name}_.count());",
    ]
    plan.arguments |= {
        name: f"{name}->base_addr",
        count.name: f"&{count.name}_",
        datatype.name: f"{name}_.datatype()",
    }


def _stage(plan: SectionPlan, function: Function, buffers: list[Buffer]) -> None:
    plan.before.append(f"Staging staging(Staging::Lifetime::{buffers[0].lives.value});")
    for buffer in buffers:
        use = "written" if buffer.is_written else "read"
        plan.arguments[buffer.name] = f"staging.add({buffer.name}, Staging::Use::{use})"
    if function.request:
        plan.after.append(f"if (outcome == MPI_SUCCESS) staging.hand_to(*{function.request.name});")
    else:
        plan.after.append("staging.copy_back();")


def _own_address(buffer: Buffer) -> str:
    """For a buffer that is neither described nor copied."""
    name = buffer.name
    if buffer.layout is Layout.ADDRESS:
        return f"{name}->base_addr"
    if buffer.layout is Layout.ELEMENT and buffer.datatype:
        return f'first_item({name}, "{name}", *{buffer.datatype.name})'
    return f'whole_block({name}, "{name}")'


def _can_be_staged(buffer: Buffer) -> bool:
    """A partitioned buffer is filled while its request is active, so a copy would not do."""
    return (
        buffer.layout not in (Layout.ADDRESS, Layout.ELEMENT)
        and buffer.lives in _STAGED_LIFETIMES
        and buffer.blocks is not Blocks.PARTITIONS
    )


def section_plan(function: Function, large: bool) -> SectionPlan:
    plan = SectionPlan()
    staged = [b for b in function.buffers if _can_be_staged(b) and not _is_described(function, b)]
    for buffer in function.buffers:
        if buffer.layout is not Layout.ADDRESS:
            plan.before.append(_room_check(function, buffer, buffer in staged))
        if _is_described(function, buffer):
            _describe(plan, buffer, large)
        elif buffer not in staged:
            plan.arguments[buffer.name] = _own_address(buffer)
    if staged:
        _stage(plan, function, staged)
    return plan
