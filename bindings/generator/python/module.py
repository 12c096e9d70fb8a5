"""Writes the C++ that makes the classes, methods and constants."""

import json

from ..model import Api
from .call import Call
from .constants import (
    constructors,
    datatype_kinds,
    integers,
    predefined,
    python_name,
    special_addresses,
)
from .methods import definition, is_timed
from .properties import Accessors, resolve
from .table import Class, Table

_HEADERS = (
    "blocking",
    "loans",
    "messages",
    "requests",
    "strings",
    "support/extents",
    "support/ranks",
)

# pybind11 compiles its dispatcher once for each number of required and optional arguments.
_PROLOGUE = """
namespace transom::python {
namespace {

py::handle this_module;

template <class Value>
using Named = std::initializer_list<std::pair<const char *, Value>>;

template <class Function, class... Names>
[[gnu::cold, gnu::noinline]] py::object untimed(Function *function, const char *name,
                                                const char *text, const Names &...names) {
  return py::cpp_function(function, py::name(name), py::scope(this_module), text, names...);
}

"""


def _text(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _docstring(call: Call, values: dict[str, int]) -> str:
    """CPython reads the signature from the first line, in which a default must be a literal."""
    literal = []
    if call.owner.name:
        own = "self" if call.has_self else "cls"
        literal = [f"${own}" if is_timed(call) else own, "/"]
    named = []
    for keyword in call.keywords:
        default = keyword.default
        if default and default.isidentifier() and default not in ("None", "False"):
            named.append(f"{keyword.name}={default}")
            default = str(values.get(default, "..."))
        literal.append(f"{keyword.name}={default}" if default else keyword.name)
    text = f"{call.entry.name}({', '.join(literal)})\n--\n\n{call.summary}"
    text += "" if call.delegation else f"\n\nCalls {call.function.name}."
    text += f" Defaults: {', '.join(named)}." if named else ""
    return _text(text)


def _timed_entry_point(call: Call) -> str:
    names = ", ".join(f'"{keyword.name}"' for keyword in call.keywords)
    required = sum(keyword.default is None for keyword in call.keywords)
    arguments = ["self"] * bool(call.owner.name) + [
        f"given[{i}]" for i in range(len(call.keywords))
    ]
    return (
        f"PyObject *{call.symbol}_timed([[maybe_unused]] PyObject *self, PyObject *const *args, "
        "Py_ssize_t count, PyObject *keywords) {\n"
        f"  static const char *const names[] = {{{names or 'nullptr'}}};\n"
        f'  static const Signature signature{{"{call.entry.name}", {required}, names}};\n'
        "  return guarded([&]() __attribute__((always_inline)) {\n"
        f"    [[maybe_unused]] const auto given = bind<{len(call.keywords)}>"
        "(signature, args, count, keywords);\n"
        f"    return {call.symbol}({', '.join(arguments)});\n  }});\n}}\n"
    )


def _timed_table(owner: Class, calls: list[Call], values: dict[str, int]) -> str:
    rows = []
    for call in filter(is_timed, calls):
        flags = "METH_FASTCALL | METH_KEYWORDS"
        if owner.name and not call.has_self:
            flags += " | METH_CLASS"
        function = f"PyCFunction(reinterpret_cast<void (*)()>({call.symbol}_timed))"
        rows.append(
            f'  {{"{call.entry.name}", {function}, {flags}, {_docstring(call, values)}}},\n'
        )
    return (
        f"PyMethodDef {owner.name.lower() or 'module'}_methods[] = {{\n{''.join(rows)}  {{}}}};\n"
    )


def _property_row(accessors: Accessors) -> str:
    get = (
        "[](PyObject *own, void *) { const py::handle self = own; "
        f"return guarded([&] {{ return {accessors.get}; }}); }}"
    )
    assign = "nullptr"
    if accessors.set:
        assign = (
            "[](PyObject *self, PyObject *value, void *) { "
            "return py::reinterpret_steal<py::object>("
            'guarded([&] { if (!value) throw py::attribute_error("it cannot be deleted"); '
            f"return {accessors.set}; }})) ? 0 : -1; }}"
        )
    return f'  {{"{accessors.name}", {get}, {assign}, {_text(accessors.summary)}, nullptr}},\n'


def _untimed_method(call: Call, values: dict[str, int]) -> str:
    names = ['py::arg("self")'] * bool(call.owner.name)
    names += [
        f'py::arg("{k.name}")' + (" = py::none()" if k.default else "") for k in call.keywords
    ]
    arguments = ", ".join([call.symbol, f'"{call.entry.name}"', _docstring(call, values), *names])
    made = f"untimed({arguments})"
    if not call.owner.name:
        return f'module.attr("{call.entry.name}") = {made};'
    made = f"take(Py{'Instance' if call.has_self else 'Class'}Method_New({made}.ptr()))"
    return f'py::setattr({call.owner.name.lower()}_class, "{call.entry.name}", {made});'


def _class_statements(api: Api, owner: Class) -> list[str]:
    prefix, is_status = owner.name.lower(), owner.kind == "status"
    of = f"family<MPI_{owner.kind.capitalize()}{' *' if is_status else ''}>"
    base = (
        f"{owner.parent.name.lower()}_class"
        if owner.parent
        else "nullptr"
        if is_status
        else "handle_class"
    )
    slots = [
        f"{{Py_tp_methods, {prefix}_methods}}",
        f"{{Py_tp_getset, {prefix}_properties}}",
        f"{{Py_tp_doc, const_cast<char *>({_text(owner.summary)})}}",
    ]
    if owner.kind == "win":
        slots.append("{Py_bf_getbuffer, reinterpret_cast<void *>(export_window)}")
    statements = (
        [] if owner.parent or is_status else [f"{of}.null = MPI_{owner.kind.upper()}_NULL;"]
    )
    statements.append(
        f'{prefix}_class = add_class(module, "transom.MPI.{owner.name}", {base}, '
        f"{{{', '.join(slots)}}}, {'nullptr' if owner.parent else f'&{of}'});"
    )
    if constants := predefined(api, owner.name):
        # Another library may give the handle of one of Transom's extensions some other meaning.
        handles = {
            c: f"is_transom() ? {c.name} : {of}.null" if c.name.startswith("MPIX_") else c.name
            for c in constants
        }
        rows = ", ".join(f'{{"{python_name(c)}", {handle}}}' for c, handle in handles.items())
        statements += [
            f"for (const auto &[name, handle] : Named<void *>{{{rows}}}) {{",
            f"  module.attr(name) = new_object({prefix}_class, {of}, handle);",
            "  object_of(module.attr(name)).is_constant = true;",
            "}",
        ]
    return statements


def _alias_statements(owner: Class) -> list[str]:
    scope = f"{owner.name.lower()}_class" if owner.name else "module"
    return [
        f'py::setattr({scope}, "{alias}", {scope}.attr("__dict__")["{original}"]);'
        for alias, original in owner.aliases.items()
    ]


def public_names(api: Api, classes: list[Class]) -> list[str]:
    constants = integers(api) + [c for owner in classes for c in predefined(api, owner.name)]
    functions = [e.name for owner in classes if not owner.name for e in owner.entries]
    functions += [alias for owner in classes if not owner.name for alias in owner.aliases]
    names = [*map(python_name, constants), *(owner.name for owner in classes), *functions, "buffer"]
    names += [n for kind, c in special_addresses(api).items() for n in (kind, python_name(c))]
    return [name for name in names if name and not name.startswith("_")]


def source(api: Api, table: Table, calls: dict[str, list[Call]]) -> str:
    classes = list(table.classes.values())
    named = [owner for owner in classes if owner.name]
    every_call = [call for owner in classes for call in calls[owner.name]]
    values = {python_name(constant): constant.value for constant in integers(api)}
    parts = [
        "// Generated from the API description.\n",
        *(f'#include "{header}.hpp"\n' for header in _HEADERS),
        _PROLOGUE,
        *(f"py::handle {owner.name.lower()}_class;\n" for owner in named),
        *(f"\n{definition(call)}" for call in every_call),
        *(f"\n{_timed_entry_point(call)}" for call in every_call if is_timed(call)),
        *(_timed_table(owner, calls[owner.name], values) for owner in classes),
    ]
    for owner in named:
        rows = "".join(_property_row(resolve(p, calls[owner.name])) for p in owner.properties)
        parts.append(f"PyGetSetDef {owner.name.lower()}_properties[] = {{\n{rows}  {{}}}};\n")
    integer_rows = ", ".join(f'{{"{name}", {value}}}' for name, value in values.items())
    literals = {
        "__all__": public_names(api, classes),
        "constructors": constructors(api),
        "datatype_kinds": datatype_kinds(api),
    }
    statements = [
        "this_module = module;",
        "const py::handle handle_class = add_handle_class(module);",
        *(line for owner in named for line in _class_statements(api, owner)),
        *(
            f'add_special_address(module, "{python_name(c)}", {c.name}, "transom.MPI.{kind}", '
            f"{_text(table.addresses[python_name(c)])});"
            for kind, c in special_addresses(api).items()
        ),
        "if (PyModule_AddFunctions(module.ptr(), module_methods) != 0)",
        "  throw py::error_already_set();",
        *(_untimed_method(call, values) for call in every_call if not is_timed(call)),
        f"for (const auto &[name, value] : Named<std::int64_t>{{{integer_rows}}})",
        "  module.attr(name) = value;",
        *(line for owner in classes for line in _alias_statements(owner)),
        *(
            f'module.attr("{name}") = take(PyRun_String({_text(repr(value))}, Py_eval_input, '
            "py::dict().ptr(), nullptr));"
            for name, value in literals.items()
        ),
    ]
    body = "".join(f"  {statement}\n" for statement in statements)
    parts.append("\n}  // namespace\n\n")
    parts.append(f"[[gnu::cold]] void add_generated(py::module_ &module) {{\n{body}}}\n")
    return "".join(parts) + "\n}  // namespace transom::python\n"
