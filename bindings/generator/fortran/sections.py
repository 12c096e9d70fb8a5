"""The C++ that serves a call in which some buffer is an array section with gaps."""

from dataclasses import dataclass, field

from ..c.declarations import value_type
from ..model import Function, Parameter
from .procedures import dummies, of_kind

# Their counts and datatypes are shared between buffers, or apply to a block for each rank.
_STAGED_CHAPTERS = ("collectives", "operations")


@dataclass
class SectionPlan:
    arguments: dict[str, str] = field(default_factory=dict)
    """The expressions that replace some of the caller's arguments."""
    before: list[str] = field(default_factory=list)
    after: list[str] = field(default_factory=list)


def _describe(plan: SectionPlan, triple: list[Parameter], large: bool) -> None:
    buffer, count, datatype = (parameter.name for parameter in triple)
    plan.before += [
        f'DescribedSection {buffer}_({buffer}, "{buffer}", *{count}, *{datatype});',
        f"auto {count}_ = static_cast<{value_type(triple[1], large)}>({buffer}_.count());",
    ]
    plan.arguments |= {
        buffer: f"{buffer}->base_addr",
        count: f"&{count}_",
        datatype: f"{buffer}_.datatype()",
    }


def _room_check(function: Function, buffer: Parameter) -> list[str]:
    """Most collectives use at least one count of items, unless the buffer is only the root's."""
    if of_kind(function, "rank") and len(of_kind(function, "buffer")) > 1:
        return []
    later = function.parameters[function.parameters.index(buffer) :]
    count, datatype = [p for p in later if p.kind.name != "buffer"][:2]
    if count.kind.name != "count" or count.is_array or datatype.kind.name != "datatype":
        return []
    return [f'require_room({buffer.name}, "{buffer.name}", *{count.name}, *{datatype.name});']


def _stage(plan: SectionPlan, function: Function, buffers: list[Parameter]) -> None:
    if requests := of_kind(function, "request"):
        # Of the collectives, the persistent ones take hints.
        lifetime = "persistent_request" if of_kind(function, "info") else "request"
        plan.after.append(f"if (outcome == MPI_SUCCESS) staging.hand_to(*{requests[0].name});")
    else:
        lifetime = "call"
        plan.after.append("staging.copy_back();")
    plan.before.append(f"Staging staging(Staging::Lifetime::{lifetime});")
    for buffer in buffers:
        plan.before += _room_check(function, buffer)
        use = "written" if buffer.is_output else "read"
        plan.arguments[buffer.name] = f"staging.add({buffer.name}, Staging::Use::{use})"


def _in_place(function: Function, name: str) -> str:
    """The address of a buffer that outlasts the call, and has no count and datatype of its own."""
    sizes = [p for p in of_kind(function, "aint", "count", "large_count") if p.is_input]
    datatypes = of_kind(function, "datatype")
    if datatypes and all(size.kind.name == "aint" for size in sizes):
        return f'first_item({name}, "{name}", *{datatypes[0].name})'
    return f'whole_block({name}, "{name}")' if sizes else f"{name}->base_addr"


def section_plan(function: Function, large: bool) -> SectionPlan:
    plan = SectionPlan()
    parameters = dummies(function, large)
    staged = []
    for position, parameter in enumerate(parameters):
        if parameter.kind.name != "buffer":
            continue
        triple = parameters[position : position + 3]
        if function.chapter in _STAGED_CHAPTERS:
            staged.append(parameter)
        elif [p.kind.name for p in triple] == ["buffer", "count", "datatype"]:
            _describe(plan, triple, large)
        elif "async" in parameter.flags:
            plan.arguments[parameter.name] = _in_place(function, parameter.name)
        else:
            staged.append(parameter)
    if staged:
        _stage(plan, function, staged)
    return plan
