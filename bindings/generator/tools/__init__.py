"""Emits the layer over ``PMPI_`` that the profiler and the checker share.

Each ``MPI_`` function puts its arguments in a struct that also states the call's facts, and hands
that to the tool's ``observe``. ``tools/facts.hpp`` lists the members.
"""

from collections.abc import Iterator

from ..c.declarations import declaration, is_pointer, prototype
from ..model import Api, Blocks, Buffer, Function, Parameter, Ranks

_BANNER = "// Generated from bindings/api.\n"
_COMMUNICATING_CHAPTERS = ("collectives", "notified", "one_sided", "point_to_point", "requests")
_OUTSIDE_CHAPTERS = ("file_io", "processes")


def _scalar(function: Function, kind: str, direction: str = "in") -> Parameter | None:
    """The first parameter of this kind that is no array, and is ``in``, ``out`` or ``inout``."""
    for parameter in function.of_kind(kind):
        found = next(iter(parameter.flags & {"out", "inout"}), "in")
        if found == direction and not parameter.is_array:
            return parameter
    return None


def _reaches_outside(function: Function) -> bool:
    return function.chapter in _OUTSIDE_CHAPTERS and bool(
        function.flags & {"may_block", "may_stall"}
    )


def _is_observed(function: Function) -> bool:
    if function.flags & {"anytime", "unsupported"}:
        return False
    if "c_only" in function.flags and not function.derived_from:
        return False
    changes_communicator = any(p.is_output for p in function.of_kind("comm"))
    communicates = function.chapter in _COMMUNICATING_CHAPTERS
    return changes_communicator or communicates or _reaches_outside(function)


def _constant(kind: str, name: str, value: str) -> str:
    return f"static constexpr {kind} {name} = {value};"


def _getter(kind: str, name: str, value: str) -> str:
    return f"{kind} {name}() const {{ return {value}; }}"


def _name_or(parameter: Parameter | None, otherwise: str) -> str:
    return parameter.name if parameter else otherwise


def _items(function: Function, buffer: Buffer) -> str:
    count = _name_or(buffer.count, "1")
    if function.partitions:
        count = f"static_cast<MPI_Count>({function.partitions.name}) * {count}"
    return f"{{{buffer.name}, {count}, {_name_or(buffer.datatype, 'MPI_BYTE')}}}"


def _handle_facts(function: Function) -> Iterator[str]:
    for kind, noun in (("win", "window"), ("comm", "communicator")):
        handle = f"MPI_{kind.capitalize()}"
        if used := _scalar(function, kind):
            yield _getter(handle, noun, used.name)
        for direction, adjective in (("out", "new"), ("inout", "freed")):
            if changed := _scalar(function, kind, direction):
                yield _getter(f"{handle} *", f"{adjective}_{noun}", changed.name)
    if function.request:
        yield _getter("MPI_Request *", "new_request", function.request.name)
    if flag := _scalar(function, "logical", "out"):
        yield _getter("bool", "succeeded", f"*{flag.name} != 0")
    if status := next((p for p in function.of_kind("status") if not p.is_input), None):
        yield f"MPI_Status *&statuses() {{ return {status.name}; }}"
    properties = {
        "is_persistent": function.request and "persistent" in function.request.flags,
        "is_partitioned": function.partitions,
        "is_synchronous": "synchronous" in function.flags,
        "is_collective": function.is_collective,
        "uses_files_or_ports": _reaches_outside(function),
        "claims": _scalar(function, "message", "out"),
    }
    yield from (_constant("bool", name, "true") for name, holds in properties.items() if holds)


def _transfer_facts(function: Function) -> Iterator[str]:
    if not (target := function.target):
        return
    yield _constant("Effect", "effect", f"Effect::{target.effect.value}")
    fields = (
        target.window.name,
        target.rank.name,
        target.displacement.name,
        _name_or(target.count, "1"),
        target.datatype.name,
        _name_or(target.op, "MPI_OP_NULL"),
        _name_or(target.notification, "no_notification"),
    )
    yield _getter("TargetItems", "target", f"{{{', '.join(fields)}}}")
    operands = [buffer for buffer in function.buffers if not buffer.is_written]
    result = next((buffer for buffer in function.buffers if buffer.is_written), None)
    yield _getter("Items", "origin", _items(function, operands[0]) if operands else "{}")
    yield _getter("Items", "result", _items(function, result) if result else "{}")
    if result:
        yield f"void *&result_address() {{ return {result.name}; }}"
    for compared in operands[1:]:
        yield f"const void *&compared() {{ return {compared.name}; }}"


def _epoch_facts(function: Function) -> Iterator[str]:
    completion = function.completion
    if completion and completion.handle == _scalar(function, "win"):
        rank, is_local = _name_or(completion.rank, "every_rank"), str(completion.is_local).lower()
        value = f"{{{completion.handle.name}, {rank}, {is_local}}}"
        yield _getter("Completion", "completion", value)
    for name, epoch in (("opens", function.opens), ("closes", function.closes)):
        if epoch:
            yield _constant("Epoch", name, f"Epoch::{epoch.value}")


def _message_facts(function: Function) -> Iterator[str]:
    comm = function.communicator
    if function.chapter != "point_to_point" or not comm:
        return
    # The standard puts each rank's tag after it.
    for rank, tag in zip(function.of_kind("rank"), function.of_kind("tag"), strict=True):
        envelope = f"{{{comm.name}, {rank.name}, {tag.name}}}"
        outgoing = next((buffer for buffer in function.buffers if buffer.to == rank), None)
        yield _getter("Envelope", "sent" if outgoing else "received", envelope)
        if outgoing:
            yield _getter("Items", "payload", _items(function, outgoing))
        if not function.buffers:
            yield _constant("bool", "is_probe", "true")


def _data_flow(function: Function) -> str:
    if "prefix" in function.flags:
        return "prefix"
    if any(buffer.blocks is Blocks.SOURCES for buffer in function.buffers):
        return "neighbours"
    if not function.root:
        return "all_to_all"
    is_gathered = any(b.is_written and b.at is Ranks.ROOT for b in function.buffers)
    return "to_root" if is_gathered else "from_root"


def _collective_facts(function: Function) -> Iterator[str]:
    if function.chapter == "collectives" and function.is_collective:
        yield _constant("DataFlow", "flow", f"DataFlow::{_data_flow(function)}")
        yield _getter("int", "root_rank", _name_or(function.root, "MPI_PROC_NULL"))


def _request_facts(function: Function) -> Iterator[str]:
    given = next((p for p in function.of_kind("request") if p.is_input), None)
    if not given:
        return
    handles = f"{given.length or 1}, {'' if is_pointer(given) else '&'}{given.name}"
    if "started" in given.flags:
        yield _getter("Requests", "started", f"{{{handles}}}")
    elif function.of_kind("status"):
        indices = _name_or(next(iter(function.of_kind("index")), None), "nullptr")
        listed = _name_or(_scalar(function, "length", "out"), "nullptr")
        stay_active = str(not given.is_output).lower()
        yield _getter("Requests", "awaited", f"{{{handles}, {indices}, {listed}, {stay_active}}}")
    elif given.is_output:
        yield _getter("MPI_Request *", "freed_request", given.name)
    elif function.chapter == "point_to_point":
        yield _constant("bool", "handles_partition", "true")


_FACTS = (
    _handle_facts,
    _transfer_facts,
    _epoch_facts,
    _message_facts,
    _collective_facts,
    _request_facts,
)


def _struct_name(function: Function, large: bool) -> str:
    return function.c_name(large).split("_", 1)[1]


def _arguments(function: Function, large: bool) -> str:
    return ", ".join(p.name for p in function.parameters_of(large))


def _field(parameter: Parameter, large: bool) -> str:
    text = declaration(parameter, large)
    if text.endswith("[]"):
        text = f"{text.removesuffix(f'{parameter.name}[]')}*{parameter.name}"
    return f"{text};"


def _struct(function: Function, large: bool) -> str:
    members = [
        *(_field(parameter, large) for parameter in function.parameters_of(large)),
        _constant("Function", "function", f"Function::{function.name.lower()}"),
        _getter("int", "operator()", f"P{function.c_name(large)}({_arguments(function, large)})"),
        *(fact for facts in _FACTS for fact in facts(function)),
    ]
    body = "".join(f"  {member}\n" for member in members)
    return f"struct {_struct_name(function, large)} {{\n{body}}};\n"


def _wrapper(function: Function, large: bool) -> str:
    call = f"calls::{_struct_name(function, large)}{{{_arguments(function, large)}}}"
    return f"{prototype(function, large)} {{\n  return observe({call}, TRANSOM_CALLER);\n}}\n"


def _table(functions: list[Function]) -> str:
    members = "".join(f"  {function.name.lower()},\n" for function in functions)
    names = "".join(f'  "{function.name}",\n' for function in functions)
    on_windows = sum(_scalar(function, "win") is not None for function in functions)
    return (
        f"{_BANNER}#pragma once\n#include <array>\n\nnamespace transom::tools {{\n"
        f"enum class Function : unsigned {{\n{members}}};\n"
        f"inline constexpr std::array<const char *, {len(functions)}> function_names{{\n"
        f"{names}}};\n"
        "/// Those that take a window come first.\n"
        f"inline constexpr unsigned window_function_count = {on_windows};\n}}\n"
    )


def emit(api: Api) -> dict[str, str]:
    functions = sorted(filter(_is_observed, api.functions), key=lambda f: not _scalar(f, "win"))
    forms = [(function, large) for function in functions for large in function.forms]
    structs = "\n".join(_struct(*form) for form in forms)
    wrappers = "\n".join(_wrapper(*form) for form in forms)
    return {
        "tools/functions.hpp": _table(functions),
        "tools/calls.hpp": (
            f'{_BANNER}#pragma once\n#include "tools/facts.hpp"\n#include "tools/functions.hpp"\n\n'
            f"namespace transom::tools::calls {{\n{structs}}}\n"
        ),
        "tools/wrappers.cpp": (
            f'{_BANNER}#include "base/sites/call_site.hpp"\n#include "tools/calls.hpp"\n'
            f"#include TRANSOM_TOOL_HEADER\n\nusing namespace transom::tools;\n"
            f"using TRANSOM_TOOL::observe;\n\n{wrappers}"
        ),
    }
