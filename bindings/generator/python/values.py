"""Inputs other than buffers, and outputs."""

from ..c.declarations import value_type
from ..model import Parameter
from .call import Call, Given, Result, variable

# Of a string whose capacity the description leaves open: an info key or value, or a set's name.
_STRING_CAPACITY = "MPI_MAX_INFO_VAL"


def _c_type(parameter: Parameter) -> str:
    return "void *" if parameter.kind.is_untyped_pointer else value_type(parameter, large=True)


def _class_name(parameter: Parameter) -> str:
    return parameter.kind.name.capitalize()


def _constant(default: str) -> str:
    if default.isupper():
        return f"MPI_{default}"
    return {"False": "0"}.get(default, default)


def _add_handle(call: Call, given: Given) -> None:
    parameter = given.argument.first
    name, c_type, of = variable(parameter), _c_type(parameter), f"{parameter.kind.name}_class"
    checked = "self" if given.source == "self" else f"expect({given.source}, {of}, {given.label})"
    if parameter.is_output:
        call.before.append(f"Updated<{c_type}> {name}({checked}, {of});")
        call.values[parameter.name] = f"&{name}.handle"
    else:
        _add_scalar(call, given, f"handle_of<{c_type}>({checked})")
    if parameter.kind.name == "op" and "comm" in (p.kind.name for p in call.parameters):
        call.kept.append(f"{given.source} == Py_None ? nullptr : object_of({given.source}).kept")


def _add_scalar(call: Call, given: Given, conversion: str) -> None:
    parameter = given.argument.first
    name = variable(parameter)
    if given.keyword.default not in (None, "None"):
        default = _constant(str(given.keyword.default))
        conversion = f"{given.source} == Py_None ? {default} : {conversion}"
    call.before.append(f"auto {name} = {conversion};")
    by_address = parameter.is_output or "by_reference" in parameter.flags
    call.values[parameter.name] = f"&{name}" if by_address else name


def _add_array(call: Call, given: Given) -> str:
    parameter = given.argument.first
    name, kind = variable(parameter), parameter.kind.name
    container, annotation = {
        "request": ("Requests", "Sequence[MPI.Request]"),
        "datatype": ("Array<MPI_Datatype>", "Sequence[MPI.Datatype]"),
        "rank_range": ("Array<RankRange>", "Sequence[Integers]"),
        "weight": ("Weights", "Integers | None"),
    }.get(kind, (f"Array<{_c_type(parameter)}>", "Integers"))
    call.before.append(f"{container} {name}({given.source}, {given.label});")
    call.values[parameter.name] = f"{name}.data()"
    if kind == "rank_range":
        call.values[parameter.name] = f"&{name}.data()->first_last_stride"
    if parameter.length in call.values:
        call.before.append(f"{name}.expect_size({call.values[parameter.length]}, {given.label});")
    elif parameter.length and parameter.length != "*":
        call.values[parameter.length] = f"{name}.size()"
    if parameter.is_output and kind != "request":
        call.results[parameter.name] = Result(f"{name}.to_list()", "list[int]")
    return annotation


def _completed_count(call: Call) -> str | None:
    """Of a function that completes some of its requests."""
    lengths = (p for p in call.parameters if p.kind.name == "length" and p.is_output)
    has_requests = any(p.kind.name == "request" and p.is_array for p in call.parameters)
    return next(map(variable, lengths), None) if has_requests else None


def _add_status(call: Call, given: Given) -> str:
    parameter = given.argument.first
    name = variable(parameter)
    if parameter.is_array:
        capacity = call.values[str(parameter.length)]
        call.before.append(f"Statuses {name}({given.source}, {capacity});")
        call.values[parameter.name] = f"{name}.data()"
        call.after.append(f"{name}.store({_completed_count(call) or capacity});")
        return "list[MPI.Status] | None"
    call.before.append(f"MPI_Status *{name} = to_optional_status({given.source}, {given.label});")
    call.values[parameter.name] = name
    return "MPI.Status | None"


def add_input(call: Call, given: Given) -> None:
    parameter = given.argument.first
    kind, c_type = parameter.kind, _c_type(parameter)
    operands = f"({given.source}, {given.label})"
    annotation = "SupportsIndex"
    if kind.name == "status":
        annotation = _add_status(call, given)
    elif parameter.is_array:
        annotation = _add_array(call, given)
    elif kind.is_handle:
        _add_handle(call, given)
        annotation = f"MPI.{_class_name(parameter)}"
    elif kind.name == "string":
        _add_scalar(call, given, f"to_text{operands}")
        annotation = "str"
    elif kind.name == "logical":
        _add_scalar(call, given, f"to_logical{operands}")
        annotation = "bool"
    elif kind.name == "callback":
        _add_scalar(call, given, f"reinterpret_cast<{c_type} *>(to_pointer{operands})")
    elif kind.is_untyped_pointer:
        _add_scalar(call, given, f"to_pointer{operands}")
    else:
        _add_scalar(call, given, f"to_{'int' if c_type == 'int' else 'int64'}{operands}")
        if parameter.is_output:
            call.results[parameter.name] = Result(f"from_integer({variable(parameter)})", "int")
    call.annotations[given.keyword.name] = annotation


def new_handle(call: Call, kind: str, value: str) -> Result:
    """The table's result class applies to handles of the method's own kind."""
    name = kind.capitalize()
    if kind == "request" and call.entry.name.endswith("_init"):
        name = "Prequest"
    elif kind == call.owner.kind and call.entry.result:
        name = call.entry.result
    if name != "Self":
        return Result(f"new_handle({name.lower()}_class.type, {value})", f"MPI.{name}")
    own_type = "Py_TYPE(self)" if call.has_self else "reinterpret_cast<PyTypeObject *>(self)"
    return Result(f"new_handle({own_type}, {value})", "Self")


def _add_array_output(call: Call, parameter: Parameter) -> Result:
    name = variable(parameter)
    length = parameter.length
    if length == "*":  # as long as the array before it
        length = call.parameters[call.parameters.index(parameter) - 1].length
    call.before.append(f"Array<{_c_type(parameter)}> {name}({call.values[str(length)]});")
    call.values[parameter.name] = f"{name}.data()"
    if count := _completed_count(call):
        return Result(f"{name}.to_list({count})", "list[int] | None")
    element = f"MPI.{_class_name(parameter)}" if parameter.kind.is_handle else "int"
    return Result(f"{name}.to_list()", f"list[{element}]")


def _add_output(call: Call, parameter: Parameter) -> Result | None:
    name, kind = variable(parameter), parameter.kind
    if parameter.is_array:
        return _add_array_output(call, parameter)
    if kind.name == "string":
        call.before.append(
            f"std::string {name}({parameter.length or _STRING_CAPACITY} + 1, '\\0');"
        )
        call.values[parameter.name] = f"{name}.data()"
        return Result(f"from_text({name})", "str")
    if kind.is_handle:
        made = new_handle(call, kind.name, f"{kind.name}_class.null")
        call.before.append(f"Ref {name} = {made.expression};")
        call.values[parameter.name] = f"slot_of<{kind.c_type}>({name})"
        if "async" in parameter.flags:
            call.kept.append(f"{name}.get()")
        return Result(f"std::move({name})", made.annotation)
    initial = f"{_STRING_CAPACITY} + 1" if kind.name == "string_length" else ""
    call.before.append(f"{_c_type(parameter)} {name}{{{initial}}};")
    call.values[parameter.name] = f"&{name}"
    if kind.name == "string_length" or name == _completed_count(call):
        return None
    if kind.name == "logical":
        return Result(f"from_logical({name})", "bool")
    if kind.is_untyped_pointer:
        return Result(f"Ref::take(PyLong_FromVoidPtr({name}))", "int")
    return Result(f"from_integer({name})", "int")


def add_remaining(call: Call) -> None:
    """The outputs, and the command line, which Python does not pass on."""
    for parameter in call.parameters:
        if parameter.name in call.values or parameter.kind.name == "varargs":
            continue
        if parameter.kind.name in ("argc", "argv"):
            call.values[parameter.name] = "{}"
        elif result := _add_output(call, parameter):
            call.results[parameter.name] = result
