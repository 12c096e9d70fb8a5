"""The symbols that Fortran programs link to.

Each function has one converting function, which is handed the MPI_ or the PMPI_ function to call.
The exported stubs only unpack their calling convention for it. Array sections and 8-byte integers
each take a detour through one more function.
"""

from itertools import groupby

from ..model import Api, Function, Parameter
from .conversions import Conversion, c_value, conversion, declaration
from .procedures import TEXT_KINDS, Interface, Procedure, dummies, functions, has_ierror, procedures
from .sections import quick_test, section_plan
from .wide import is_narrowed, narrowing, uses_large_form

_PROLOGUE = """\
// Generated from bindings/api.
#include "sections/described_section.hpp"
#include "sections/staging.hpp"
#include "stubs/arguments.hpp"
#include "stubs/attribute_values.hpp"
#include "stubs/callbacks.hpp"
#include "stubs/errors.hpp"
#include "stubs/strings.hpp"
#include "support/ranks.hpp"
#include "wide/arguments.hpp"
#include "wide/width.hpp"

using namespace transom;
using namespace transom::fortran;
"""


def _definition(signature: str, lines: list[str]) -> str:
    body = "".join(f"  {line}\n" for line in lines if line)
    return f"\n{signature} {{\n{body}}}\n"


def _guarded(function: Function, large: bool, lines: list[str]) -> list[str]:
    handle = function.error_owner
    if "file_errors" in function.flags:
        owner = "MPI_FILE_NULL"
    elif handle and handle.kind.name != "errhandler":
        owner = c_value(handle, f"static_cast<int>(*{handle.name})")
    else:
        owner = "MPI_COMM_SELF"
    return [
        "try {",
        *(f"  {line}" for line in lines if line),
        f'}} catch (...) {{ return report("{function.c_name(large)}", {owner}); }}',
    ]


def _helper(function: Function, large: bool, role: str, declarations: list[str]) -> str:
    name = function.c_name(large)
    parameters = ", ".join([f"decltype({name}) *call", *declarations])
    return f"{function.returns.c_type} {role}_{name}({parameters})"


def _around(call: str, conversions: list[Conversion]) -> list[str]:
    """A call with converted arguments."""
    return [
        *(c.before for c in conversions),
        f"const auto outcome = {call};",
        *(c.after for c in conversions),
        "return outcome;",
    ]


def _converter(function: Function, large: bool) -> str:
    passed = [p for p in function.parameters_of(large) if p.kind.name != "varargs"]
    conversions = [conversion(function, parameter, large) for parameter in passed]
    lines = _around(f"call({', '.join(c.expression for c in conversions)})", conversions)
    may_throw = any(c.may_throw for c in conversions)
    # The simple ones melt into their stubs. The others are compiled once, and shared.
    linkage = "[[gnu::noinline]] static" if may_throw else "[[gnu::always_inline]] static inline"
    declarations = [declaration(parameter, large) for parameter in dummies(function, large)]
    return _definition(
        f"{linkage} {_helper(function, large, 'convert', declarations)}",
        _guarded(function, large, lines) if may_throw else lines,
    )


def _descriptor(parameter: Parameter) -> str:
    return f"const CFI_cdesc_t *{parameter.name}"


def _section_converter(function: Function, large: bool) -> str:
    plan = section_plan(function, large)
    parameters = dummies(function, large)
    arguments = ", ".join(plan.arguments.get(p.name, p.name) for p in parameters)
    tests = " && ".join(quick_test(buffer, True, only_vectors=False) for buffer in function.buffers)
    addresses = ", ".join(p.name + "->base_addr" * (p.kind.name == "buffer") for p in parameters)
    lines = [
        f"if ({tests}) return convert_{function.c_name(large)}(call, {addresses});",
        *plan.before,
        f"const int outcome = convert_{function.c_name(large)}(call, {arguments});",
        *plan.after,
        "return outcome;",
    ]
    declarations = [
        _descriptor(p) if p.kind.name == "buffer" else declaration(p, large) for p in parameters
    ]
    declarations.append("[[maybe_unused]] bool checks_whole_arrays")
    signature = _helper(function, large, "sections", declarations)
    return _definition(f"[[gnu::noinline]] static {signature}", _guarded(function, large, lines))


def _dispatch(procedure: Procedure, large: bool, callee: str, arguments: list[str]) -> str:
    """Calls the converting function, by way of the one for sections if a descriptor needs it."""
    function = procedure.function
    name, parameters = function.c_name(large), dummies(function, large)
    addresses = [
        f"{argument}->base_addr"
        if procedure.takes_descriptors and p.kind.name == "buffer"
        else argument
        for p, argument in zip(parameters, arguments, strict=True)
    ]
    direct = f"convert_{name}({', '.join([callee, *addresses])})"
    if not _has_sections(procedure):
        return direct
    # Programs older than mpi_f08 often declare a dummy array with one element, whatever its size.
    checks = procedure.interface is Interface.MPI_F08
    tests = " && ".join(quick_test(buffer, checks) for buffer in function.buffers)
    detour = f"sections_{name}({', '.join([callee, *arguments, str(checks).lower()])})"
    return f"__builtin_expect({tests}, true) ? {direct} : {detour}"


def _wide_role(procedure: Procedure) -> str:
    return "wide_sections" if procedure.takes_descriptors else "wide"


def _wide_converter(procedure: Procedure) -> str:
    function = procedure.function
    large = uses_large_form(function)
    parameters = dummies(function, large)
    conversions = [narrowing(function, parameter, large) for parameter in parameters]
    call = _dispatch(procedure, large, "call", [c.expression for c in conversions])
    lines = _around(call, conversions)
    declarations = [
        f"Wide *{p.name}"
        if is_narrowed(p, large)
        else _descriptor(p)
        if procedure.takes_descriptors and p.kind.name == "buffer"
        else declaration(p, large)
        for p in parameters
    ]
    signature = _helper(function, large, _wide_role(procedure), declarations)
    return _definition(f"[[gnu::noinline]] static {signature}", _guarded(function, large, lines))


def _may_be_wide(procedure: Procedure) -> bool:
    return procedure.interface is not Interface.MPI_F08 and has_ierror(procedure.function)


def _wide_call(procedure: Procedure, prefix: str, arguments: list[str]) -> str:
    function = procedure.function
    large = uses_large_form(function)
    widened = [
        f"reinterpret_cast<Wide *>({argument})" if is_narrowed(p, False) else argument
        for p, argument in zip(dummies(function, False), arguments, strict=True)
    ]
    name = function.c_name(large)
    return f"{_wide_role(procedure)}_{name}({', '.join([prefix + name, *widened])})"


def _stub(procedure: Procedure, prefix: str) -> tuple[list[str], list[str]]:
    """The parameters and the body."""
    function, large = procedure.function, procedure.large
    declarations, lengths, arguments = [], [], []
    for parameter in dummies(function, large):
        name, kind = parameter.name, parameter.kind.name
        declared, argument = declaration(parameter, large), name
        if procedure.takes_descriptors and kind in ("buffer", "string"):
            declared = _descriptor(parameter)
            if kind == "string":
                argument = f"{{static_cast<char *>({name}->base_addr), {name}->elem_len}}"
        elif kind in TEXT_KINDS:
            declared, argument = f"char *{name}", f"{{{name}, {name}_length}}"
            lengths.append(f"std::size_t {name}_length")
        elif kind == "detached_pointer" and procedure.interface is not Interface.MPI_F08:
            declared, argument = "void *", "nullptr"  # any variable, which is left alone
        declarations.append(declared)
        arguments.append(argument)

    call = _dispatch(procedure, large, prefix + function.c_name(large), arguments)
    if function.returns.name != "error_code":
        return declarations, [f"return {call};"]
    if not has_ierror(function):
        return declarations, [f"{call};"]
    lines = [f"give_outcome(ierror, {call});"]
    if _may_be_wide(procedure):
        wide = _wide_call(procedure, prefix, arguments)
        lines.insert(0, f"if (has_wide_integers) [[unlikely]] return give_wide(ierror, {wide});")
    return [*declarations, "int *ierror", *lengths], lines


def _has_sections(procedure: Procedure) -> bool:
    return procedure.takes_descriptors and "unsupported" not in procedure.function.flags


def _exports(procedure: Procedure, prefix: str, defined: dict[str, str]) -> str:
    """Defines the stub, or names one in ``defined`` that has the same code."""
    function = procedure.function
    symbol = prefix.lower() + procedure.symbol
    declarations, lines = _stub(procedure, prefix)
    result = "void" if function.returns.name == "error_code" else function.returns.c_type
    code = _definition(f"{result} SYMBOL({', '.join(declarations)})", lines)
    original = defined.setdefault(code, symbol)
    if original == symbol:
        return code.replace("SYMBOL", symbol)
    return f'[[gnu::alias("{original}")]] decltype({original}) {symbol};\n'


def _function_code(function: Function) -> str:
    everywhere = [p for interface in Interface for p in procedures(function, interface)]
    specifics = list({procedure.symbol: procedure for procedure in everywhere}.values())
    code = ""
    for large in sorted({uses_large_form(function), *(procedure.large for procedure in specifics)}):
        code += _converter(function, large)
        if any(map(_has_sections, specifics)):
            code += _section_converter(function, large)
    code += "".join(dict.fromkeys(_wide_converter(p) for p in specifics if _may_be_wide(p)))
    defined: dict[str, str] = {}
    exports = "".join(_exports(p, prefix, defined) for prefix in ("", "P") for p in specifics)
    if function.name.startswith("MPIX_"):  # see fortran/stubs/right_library.cpp
        names = [
            prefix + function.c_name(large) for prefix in ("", "P") for large in function.forms
        ]
        code = "".join(f"\n#pragma weak {name}" for name in names) + code
    return f'{code}\nextern "C" {{\n{exports}}}\n'


def stub_files(api: Api) -> dict[str, str]:
    return {
        f"fortran/generated/{chapter}.cpp": _PROLOGUE + "".join(map(_function_code, members))
        for chapter, members in groupby(functions(api), key=lambda function: function.chapter)
    }
