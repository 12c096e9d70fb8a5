"""The symbols that Fortran programs link to.

Each function has one converting function, which is handed the MPI_ or the PMPI_ function to call.
The exported stubs only unpack their calling convention for it.
"""

from itertools import groupby

from ..model import Api, Function, Parameter
from .conversions import conversion, declaration, handle
from .procedures import Interface, Procedure, dummies, functions, has_ierror, of_kind, procedures
from .sections import section_plan

_PROLOGUE = """\
// Generated from bindings/api.
#include "sections/described_section.hpp"
#include "sections/staging.hpp"
#include "stubs/arguments.hpp"
#include "stubs/attribute_values.hpp"
#include "stubs/callbacks.hpp"
#include "stubs/errors.hpp"
#include "stubs/strings.hpp"

using namespace transom::fortran;
"""


def _definition(signature: str, lines: list[str]) -> str:
    body = "".join(f"  {line}\n" for line in lines if line)
    return f"\n{signature} {{\n{body}}}\n"


def _guarded(function: Function, large: bool, lines: list[str]) -> list[str]:
    owners = [
        handle(parameter)
        for kind in ("win", "comm", "session")
        for parameter in of_kind(function, kind)
        if parameter.is_input
    ]
    owner = owners[0] if owners else "MPI_COMM_SELF"
    return [
        "try {",
        *(f"  {line}" for line in lines if line),
        f'}} catch (...) {{ return report("{function.c_name(large)}", {owner}); }}',
    ]


def _helper(function: Function, large: bool, role: str, declarations: list[str]) -> str:
    name = function.c_name(large)
    parameters = ", ".join([f"decltype({name}) *call", *declarations])
    return f"{function.returns.c_type} {role}_{name}({parameters})"


def _converter(function: Function, large: bool) -> str:
    passed = [p for p in function.parameters_of(large) if p.kind.name != "varargs"]
    conversions = [conversion(function, parameter, large) for parameter in passed]
    lines = [
        *(c.before for c in conversions),
        f"const auto outcome = call({', '.join(c.expression for c in conversions)});",
        *(c.after for c in conversions),
        "return outcome;",
    ]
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
    lines = [
        *plan.before,
        f"const int outcome = convert_{function.c_name(large)}(call, {arguments});",
        *plan.after,
        "return outcome;",
    ]
    declarations = [
        _descriptor(p) if p.kind.name == "buffer" else declaration(p, large) for p in parameters
    ]
    signature = _helper(function, large, "sections", declarations)
    return _definition(
        f"[[gnu::cold, gnu::noinline]] static {signature}", _guarded(function, large, lines)
    )


def _stub(procedure: Procedure) -> tuple[list[str], list[str]]:
    """The parameters and the body, which calls the function named CALLEE."""
    function, large = procedure.function, procedure.large
    declarations, lengths, arguments, addresses = [], [], ["CALLEE"], ["CALLEE"]
    for parameter in dummies(function, large):
        name, kind = parameter.name, parameter.kind.name
        declared, argument = declaration(parameter, large), name
        if procedure.takes_descriptors and kind in ("buffer", "string"):
            declared = _descriptor(parameter)
            if kind == "string":
                argument = f"{{static_cast<char *>({name}->base_addr), {name}->elem_len}}"
        elif kind == "string":
            declared, argument = f"char *{name}", f"{{{name}, {name}_length}}"
            lengths.append(f"std::size_t {name}_length")
        elif kind in ("strings", "string_lists"):
            lengths.append("std::size_t")
        elif kind == "detached_pointer" and procedure.interface is not Interface.MPI_F08:
            declared, argument = "void *", "nullptr"  # any variable, which is left alone
        declarations.append(declared)
        arguments.append(argument)
        is_array = procedure.takes_descriptors and kind == "buffer"
        addresses.append(f"{name}->base_addr" if is_array else argument)

    call = f"convert_{function.c_name(large)}({', '.join(addresses)})"
    if function.returns.name != "error_code":
        return declarations, [f"return {call};"]
    if not has_ierror(function):
        return declarations, [f"{call};"]
    lines = [f"give_outcome(ierror, {call});"]
    if _has_sections(procedure):
        dense = " && ".join(f"is_contiguous({p.name})" for p in of_kind(function, "buffer"))
        slow = f"sections_{function.c_name(large)}({', '.join(arguments)})"
        lines.insert(0, f"if (!({dense})) return give_outcome(ierror, {slow});")
    return [*declarations, "int *ierror", *lengths], lines


def _has_sections(procedure: Procedure) -> bool:
    return procedure.takes_descriptors and "unsupported" not in procedure.function.flags


def _exports(procedure: Procedure, prefix: str, defined: dict[str, str]) -> str:
    """Defines the stub, or names one in ``defined`` that has the same code."""
    function = procedure.function
    symbol = prefix.lower() + procedure.symbol
    declarations, lines = _stub(procedure)
    result = "void" if function.returns.name == "error_code" else function.returns.c_type
    code = _definition(f"{result} SYMBOL({', '.join(declarations)})", lines)
    code = code.replace("CALLEE", prefix + function.c_name(procedure.large))
    original = defined.setdefault(code, symbol)
    if original == symbol:
        return code.replace("SYMBOL", symbol)
    return f'[[gnu::alias("{original}")]] decltype({original}) {symbol};\n'


def _function_code(function: Function) -> str:
    everywhere = [p for interface in Interface for p in procedures(function, interface)]
    specifics = list({procedure.symbol: procedure for procedure in everywhere}.values())
    code = ""
    for large in sorted({procedure.large for procedure in specifics}):
        code += _converter(function, large)
        if any(map(_has_sections, specifics)):
            code += _section_converter(function, large)
    defined: dict[str, str] = {}
    exports = "".join(_exports(p, prefix, defined) for prefix in ("", "P") for p in specifics)
    return f'{code}\nextern "C" {{\n{exports}}}\n'


def stub_files(api: Api) -> dict[str, str]:
    return {
        f"fortran/generated/{chapter}.cpp": _PROLOGUE + "".join(map(_function_code, members))
        for chapter, members in groupby(functions(api), key=lambda function: function.chapter)
    }
