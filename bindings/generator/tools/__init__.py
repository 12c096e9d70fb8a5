"""Emits the profiler's ``MPI_`` functions, each of which observes a call of its ``PMPI_`` twin."""

from ..c.declarations import prototype
from ..model import Api, Function, Parameter

_BANNER = "// Generated from bindings/api.\n"
_COMMUNICATING_CHAPTERS = ("collectives", "notified", "one_sided", "point_to_point", "requests")


def _find(function: Function, kind: str, *, output: bool = False) -> Parameter | None:
    """The first scalar parameter of this kind and direction."""
    matches = (p for p in function.parameters if p.kind.name == kind and not p.is_array)
    return next((p for p in matches if p.is_output == output), None)


def _named(function: Function, *names: str) -> str | None:
    return next((p.name for p in function.parameters if p.name in names), None)


def _is_observed(function: Function) -> bool:
    if function.flags & {"anytime", "c_only", "unsupported"}:
        return False
    changes_communicator = _find(function, "comm", output=True) is not None
    return changes_communicator or function.chapter in _COMMUNICATING_CHAPTERS


def _identifier(function: Function) -> str:
    return f"Function::{function.name.lower()}"


def _traffic(function: Function) -> str:
    if not _find(function, "win"):
        return "message"
    directions = {p.is_output for p in function.parameters if p.kind.name == "buffer"}
    if _find(function, "op") or len(directions) == 2:
        return "atomic"
    return "get" if True in directions else "put"


def _payload(function: Function, peer: str) -> str:
    """What a one-sided call touches at its target, or what a call sends."""
    parameters = function.parameters
    positions = [index for index, p in enumerate(parameters) if p.kind.name == "datatype"]
    position = positions[-1 if _find(function, "win") else 0]
    before = parameters[position - 1]
    count = before.name if before.kind.name in ("count", "large_count") else "1"
    if partitions := _named(function, "partitions"):
        count = f"{partitions} * {count}"
    return f"Payload{{{peer}, {count}, {parameters[position].name}}}"


def _observation(function: Function) -> str:
    """The observer in ``profiler/observers.hpp``, up to its last argument: the call itself."""
    which = _identifier(function)
    window, changed_window = _find(function, "win"), _find(function, "win", output=True)
    owner = window or _find(function, "comm")
    peer = _named(function, "target_rank", "dest") if _find(function, "datatype") else None
    request = _find(function, "request", output=True)
    started = next((p for p in function.parameters if "started" in p.flags), None)

    if owner and peer and request and "persistent" in request.flags:
        payload = _payload(function, peer)
        return f"observe_preparation<{which}>({owner.name}, {payload}, {request.name}, "
    if owner and peer:
        traffic, payload = _traffic(function), _payload(function, peer)
        return f"observe_transfer<{which}, Traffic::{traffic}>({owner.name}, {payload}, "
    if started:
        return f"observe_start<{which}>({started.length or 1}, {started.name}, "
    if request and request.is_input and not _find(function, "status", output=True):
        return f"observe_request_release<{which}>({request.name}, "
    if changed_window:
        event = "release" if changed_window.is_input else "creation"
        return f"observe_window_{event}({which}, {changed_window.name}, "
    if window and _named(function, "lock_type"):
        return f"observe_lock<{which}>({window.name}, {_named(function, 'rank')}, "
    return f"observe<{which}>({window.name if window else 'MPI_COMM_NULL'}, "


def _wrapper(function: Function, large: bool) -> str:
    arguments = ", ".join(p.name for p in function.parameters_of(large))
    call = f"[=] {{ return P{function.c_name(large)}({arguments}); }}"
    return f"{prototype(function, large)} {{\n  return {_observation(function)}{call});\n}}\n"


def _table(functions: list[Function]) -> str:
    members = "".join(f"  {function.name.lower()},\n" for function in functions)
    names = "".join(f'  "{function.name}",\n' for function in functions)
    on_windows = sum(_find(function, "win") is not None for function in functions)
    return (
        f"{_BANNER}#pragma once\n#include <array>\n\nnamespace transom::profiler {{\n"
        f"enum class Function : unsigned {{\n{members}}};\n"
        f"inline constexpr std::array<const char *, {len(functions)}> function_names{{\n"
        f"{names}}};\n"
        "/// Those that take a window come first.\n"
        f"inline constexpr unsigned window_function_count = {on_windows};\n}}\n"
    )


def emit(api: Api) -> dict[str, str]:
    functions = sorted(filter(_is_observed, api.functions), key=lambda f: not _find(f, "win"))
    wrappers = "\n".join(_wrapper(f, large) for f in functions for large in f.forms)
    return {
        "tools/functions.hpp": _table(functions),
        "tools/wrappers.cpp": (
            f'{_BANNER}#include "tools/profiler/observers.hpp"\n\n'
            f"using namespace transom::profiler;\n\n{wrappers}"
        ),
    }
