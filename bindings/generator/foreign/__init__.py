"""Emits the libraries that have the ABIs of other MPIs, and translate to the standard one."""

from ..fortran import procedures as fortran
from ..model import Api, Function
from .arguments import Call, c_handle
from .facts import HANDLES, facts_header, objects_source
from .tables import RULES, Abi, load_abis

_BANNER = "// Generated from bindings/api and bindings/foreign.\n"
_PROLOGUE = """\
#include "foreign/{header}"
#include "foreign/replacements.hpp"
#include "support/ranks.hpp"

using namespace transom;
using namespace transom::foreign;
"""


def _functions(api: Api) -> list[Function]:
    """Transom's extensions are not in the other ABIs, and handles' numbers need no call."""
    standard = [function for function in api.functions if function.name.startswith("MPI_")]
    return [f for f in standard if not (f.chapter == "abi" and "c_only" in f.flags)]


def _standard_header(api: Api) -> str:
    names = [f.c_name(large) for f in _functions(api) for large in f.forms]
    text = '#pragma once\n#include "foreign/loading.hpp"\n\nnamespace transom::foreign {\n'
    text += "struct Standard {\n" + "".join(f"  decltype({n}) *{n[4:]};\n" for n in names) + "};\n"
    text += "extern Standard standard;\n}\n\n"
    text += f"#define TRANSOM_EACH_FUNCTION(DO) {' '.join(f'DO({n[4:]})' for n in names)}\n"
    for name in names:
        text += f"#define {name} (transom::foreign::standard.{name[4:]})\n"
    for name in (*names, "MPIX_Error_unseen"):
        text += f"#define P{name} TRANSOM_UNOBSERVED(P{name})\n"
    return text


def _exports(definition: str, symbols: list[str]) -> str:
    prefixed = [("P" if symbol[0] == "M" else "p") + symbol for symbol in symbols]
    return "".join(f"TRANSOM_EXPORT({definition}, {symbol});\n" for symbol in symbols + prefixed)


def _body(call: Call) -> list[str]:
    function, name = call.function, call.function.c_name(call.large)
    passed = [p for p in function.parameters_of(call.large) if p.kind.name != "varargs"]
    conversions = [call.conversion(parameter) for parameter in passed]
    callee = next((f"foreign::{own}" for old, own in RULES["replace"] if old == name), name)
    is_code = function.returns.name == "error_code"
    lines = [
        *(c.before for c in conversions),
        f"const auto outcome = {callee}({', '.join(c.expression for c in conversions)});",
        *(c.after for c in conversions),
        "return ErrorCode::out(outcome);" if is_code else "return outcome;",
    ]
    if any(c.may_throw for c in conversions):
        return [
            "try {",
            *lines,
            f'}} catch (const std::exception &) {{ return failed("{name}"); }}',
        ]
    return lines


def _definition(result: str, name: str, parameters: list[str], lines: list[str]) -> str:
    body = "".join(f"  {line}\n" for line in lines if line)
    return f'\nextern "C" {result} {name}({", ".join(parameters)}) {{\n{body}}}\n'


def _c_function(function: Function, large: bool) -> str:
    call, name = Call(function, large, is_fortran=False), function.c_name(large)
    parameters = [call.declaration(p) for p in function.parameters_of(large)]
    old_names = [old for old, new in RULES["removed"] if new == name]
    if function.is_collective and "persistent_form" in function.flags and not large:
        old_names.append(name.replace("MPI_", "MPIX_"))  # as Open MPI 4 called it
    code = _definition(function.returns.c_type, f"c_{name}", parameters, _body(call))
    return code + _exports(f"c_{name}", [name, *old_names])


def _fortran_function(function: Function) -> str:
    call, name = Call(function, large=False, is_fortran=True), function.name
    parameters, lengths, texts = [], [], []
    for parameter in fortran.dummies(function, False):
        if parameter.kind.name in fortran.TEXT_KINDS:
            text = parameter.name
            parameters.append(f"char *{text}_data")
            lengths.append(f"std::size_t {text}_length")
            texts.append(f"const Characters {text}{{{text}_data, {text}_length}};")
        else:
            parameters.append(call.declaration(parameter))
    result, lines = function.returns.c_type, texts + _body(call)
    symbols = [p.symbol for p in fortran.procedures(function, fortran.Interface.MPIF_H)]
    if fortran.has_ierror(function):
        result, lines = "void", ["*ierror = [&]() -> int {", *lines, "}();"]
        parameters += ["int *ierror", *lengths]
    if not function.has_large_form and not function.of_kind("buffer"):
        symbols += [f"{old.lower()}_" for old, new in RULES["removed"] if new == name]
    code = _definition(result, f"fortran_{name}", parameters, lines)
    return code + _exports(f"fortran_{name}", symbols)


def _handle_conversions() -> str:
    code = ""
    for kind in HANDLES:
        name, handle = kind.name.capitalize(), c_handle(kind.name)
        stem = "MPI_Type" if kind.name == "datatype" else kind.c_type
        for source, target, suffixes in (
            (handle, "int", "c2f toint"),
            ("int", handle, "f2c fromint"),
        ):
            symbols = [f"{stem}_{suffix}" for suffix in suffixes.split()]
            line = f"return {name}::out<{target}>({name}::in(handle));"
            code += _definition(target, f"c_{symbols[0]}", [f"{source} handle"], [line])
            code += _exports(f"c_{symbols[0]}", symbols)
    return code


def _extensions(abi: Abi) -> str:
    code = '#include "foreign/values.hpp"\n'
    for keyword in ("unsupported", "answers_no"):
        for name in abi.words(keyword):
            answer = f'transom::foreign::unsupported("{name}")' if keyword == "unsupported" else "0"
            code += _definition("int", f"c_{name}", [], [f"return {answer};"])
            code += _exports(f"c_{name}", [name])
    return code


def emit(api: Api) -> dict[str, str]:
    functions = _functions(api)
    in_c = [_c_function(f, large=False) for f in functions if f.chapter != "abi"]
    recent = [_c_function(f, large=False) for f in functions if f.chapter == "abi"]
    recent += [
        _c_function(function, large=True) for function in functions if function.has_large_form
    ]
    in_fortran = [_fortran_function(f) for f in functions if "c_only" not in f.flags]
    files = {
        "standard.hpp": _standard_header(api),
        "c.cpp": _PROLOGUE.format(header="callbacks.hpp") + "".join(in_c) + _handle_conversions(),
        "recent.cpp": _PROLOGUE.format(header="callbacks.hpp") + "".join(recent),
        "fortran.cpp": _PROLOGUE.format(header="fortran.hpp") + "".join(in_fortran),
    }
    libraries = {}
    for abi in load_abis():
        files[f"{abi.name}/facts.hpp"] = facts_header(api, abi)
        files[f"{abi.name}/facts.cpp"] = objects_source(api, abi) + _extensions(abi)
        libraries[f"{abi.name}/libraries.txt"] = "\n".join(abi.words("library")) + "\n"
    return {name: _BANNER + text for name, text in files.items()} | libraries
