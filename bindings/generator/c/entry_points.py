"""The exported functions: each checks its arguments, calls its implementation, reports errors."""

from itertools import groupby

from ..model import Api, Function, Parameter
from .arguments import Argument, argument
from .declarations import is_pointer, prototype

_BANNER = "// Generated from bindings/api.\n"
_FORMS = {
    "blocking_form": "Form{}",
    "immediate_form": "Form{request}",
    "persistent_form": "Form{request, true}",
}


def _implementation(function: Function) -> str:
    return (function.derived_from or function.name).split("_", 1)[1].lower()


def _passed(function: Function) -> list[Parameter]:
    return [p for p in function.parameters if p.kind.name != "varargs"]


def _arguments(function: Function, large: bool) -> list[Argument]:
    """The three forms of a call share an implementation, whose first argument tells them apart."""
    arguments = [(p.kind.name, argument(function, p, large)) for p in _passed(function)]
    forms = function.flags & _FORMS.keys()
    if not forms:
        return [each for _, each in arguments]
    checks = [each.check for kind, each in arguments if kind == "request"]
    checks += [f"{each.expression};" for kind, each in arguments if kind == "info"]
    form = Argument("Form form", _FORMS[min(forms)], " ".join(checks))
    return [form, *(each for kind, each in arguments if kind not in ("request", "info"))]


def _declaration(function: Function) -> str:
    arguments = ", ".join(each.declaration for each in _arguments(function, True))
    if "knows_form" in function.flags:
        arguments += ", bool is_large"
    raises = function.returns.name == "error_code" and "no_handler" not in function.flags
    result = "void" if raises else function.returns.c_type
    return f"{result} {_implementation(function)}({arguments});\n"


def _error_owner(function: Function) -> str:
    if "file_errors" in function.flags:
        return "MPI_FILE_NULL"
    owner = function.error_owner
    if owner is None:
        return "MPI_COMM_NULL"
    name = owner.name
    return f"{name} ? *{name} : {owner.kind.c_type}{{}}" if is_pointer(owner) else name


def _body(function: Function, large: bool) -> list[str]:
    name = function.c_name(large)
    report = f'return report_error("{name}", {_error_owner(function)});'
    if "unsupported" in function.flags:
        unused = " ".join(f"(void){p.name};" for p in _passed(function))
        return [unused, "try { fail_unsupported(); }", f"catch (...) {{ {report} }}"]

    arguments = _arguments(function, large)
    expressions = [a.expression for a in arguments]
    if "knows_form" in function.flags:
        expressions.append(str(large).lower())
    call = f"shim::{_implementation(function)}({', '.join(expressions)});"
    if function.returns.name != "error_code" or "no_handler" in function.flags:
        return [f"return {call}"]

    checks = [a.check for a in arguments if a.check]
    # A valid window implies a running library, which spares the fastest calls this check.
    if not function.flags & {"anytime", "inline", "shortcut"}:
        checks.insert(0, "require_running();")
    return [
        f'current_call = "{name}";',
        "try {",
        *(f"  {line}" for line in (*checks, call, "return MPI_SUCCESS;")),
        f"}} catch (...) {{ {report} }}",
    ]


def _entry_point(function: Function, large: bool) -> str:
    body = "".join(f"  {line}\n" for line in _body(function, large))
    # A tool that waits in its wrapper of a one-sided call does so through one of the others.
    may_wait = function.flags & {"may_block", "may_stall"} and "inline" not in function.flags
    if may_wait or "shortcut" in function.flags:
        body = f"  run_wait_hook();\n{body}"
    attribute = "[[gnu::flatten]] " if function.flags & {"inline", "shortcut"} else ""
    general = ""
    if "shortcut" in function.flags:
        arguments = f"({', '.join(p.name for p in _passed(function))})"
        # From the slowest form to the quickest, each of which falls back on the one before.
        forms = [("general_", "<shortcut::Tier::run>"), ("run_", "<shortcut::Tier::word>")]
        for fallback, tier in forms if function.target else [("general_", "")]:
            flatten = ", gnu::flatten" if general else ""
            signature = prototype(function, large, fallback)
            general += f"[[gnu::noinline{flatten}]] static {signature} {{\n{body}}}\n"
            attempt = f"shortcut::{_implementation(function)}{tier}{arguments}"
            body = (
                f"  if ({attempt}) [[likely]] return MPI_SUCCESS;\n"
                f"  return {fallback}{function.c_name(large)}{arguments};\n"
            )
    return (
        f"{general}{attribute}{prototype(function, large, 'P')} {{\n{body}}}\n"
        f'[[gnu::weak, gnu::alias("P{function.c_name(large)}")]] {prototype(function, large)};\n'
    )


def chapter_files(api: Api) -> dict[str, str]:
    """For each chapter, the prototypes to implement and the entry points that call them."""
    files = {}
    for chapter, members in groupby(api.functions, key=lambda function: function.chapter):
        functions = list(members)
        undeclared = {"unsupported", "inline"}
        declared = [f for f in functions if not f.flags & undeclared and not f.derived_from]
        files[f"api/{chapter}.hpp"] = (
            f'{_BANNER}#pragma once\n#include "c/arguments.hpp"\n\nnamespace transom::shim {{\n'
            f"{''.join(map(_declaration, declared))}}}\n"
        )
        includes = [f"api/{chapter}.hpp", "c/error_reporting.hpp"]
        includes.append("c/waiting/wait_hook.hpp")
        if any("inline" in function.flags for function in functions):
            includes.append(f"c/{chapter}/inline.hpp")
        if any("shortcut" in function.flags for function in functions):
            includes.append(f"c/{chapter}/shortcuts.hpp")
        files[f"api/{chapter}.cpp"] = (
            _BANNER
            + "".join(f'#include "{path}"\n' for path in includes)
            + '\nusing namespace transom;\nusing namespace transom::shim;\n\nextern "C" {\n'
            + "\n".join(_entry_point(f, large) for f in functions for large in f.forms)
            + "}\n"
        )
    return files
