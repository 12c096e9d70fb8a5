"""C functions that pass a callback on to a method of the Python object that is its state."""

from ..c.declarations import declaration
from ..model import Parameter
from .call import Call, variable


def _argument(parameter: Parameter) -> str:
    name, kind = parameter.name, parameter.kind
    if kind.is_handle:
        of = f"family<{kind.c_type}>"
        return f'{of}.type.attr("fromhandle")(std::uintptr_t({name}))'
    if kind.name == "logical":
        return f"{name} != 0"
    return f"std::uintptr_t({name})" if kind.is_untyped_pointer or kind.name == "status" else name


def add_callback(call: Call, parameter: Parameter, state: str) -> None:
    """The method has the parameter's name, and returns the callback's one number, if it has one."""
    assert parameter.callback
    parameters = parameter.callback.parameters
    method = parameter.name.removeprefix(call.owner.prefixes[0])
    (own,) = parameter.callback.of_kind("extra_state")
    outputs = [
        p
        for p in parameters
        if p.is_output and not p.kind.is_untyped_pointer and p.kind.name != "status"
    ]
    arguments = ", ".join(_argument(p) for p in parameters if p != own and p not in outputs)
    body = f'py::handle(static_cast<PyObject *>({own.name})).attr("{method}")({arguments})'
    for output in outputs:
        body = f'*{output.name} = to<std::int64_t>({body}, "the result of {method}")'
    declarations = ", ".join(declaration(p, large=True) for p in parameters)
    function = f"+[]({declarations}) {{ return call_back([&] {{ {body}; }}); }}"
    chosen = f'{state}.attr("{method}").is_none() ? nullptr : {function}'
    call.before.append(f"auto *const {variable(parameter)} = {chosen};")
    call.values[parameter.name] = variable(parameter)
