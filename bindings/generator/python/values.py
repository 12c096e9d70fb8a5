"""Inputs other than buffers, and outputs."""

from ..c.declarations import value_type
from ..model import Parameter
from .buffers import loans
from .call import Call, Given, Result, variable
from .callbacks import add_callback

# Of a string whose capacity the description leaves open: an info key or value, or a set's name.
_STRING_CAPACITY = "MPI_MAX_INFO_VAL"
# The kinds whose objects do not inherit an error handler, and so get the one of ``transom.rc``.
_GET_DEFAULT_HANDLER = ("win", "file")


def _c_type(parameter: Parameter) -> str:
    return "void *" if parameter.kind.is_untyped_pointer else value_type(parameter, large=True)


def _number_type(parameter: Parameter) -> str:
    return "int" if _c_type(parameter) == "int" else "std::int64_t"


def _class_name(parameter: Parameter) -> str:
    return parameter.kind.name.capitalize()


def _add_scalar(call: Call, given: Given, conversion: str) -> None:
    parameter, default = given.parameter, given.keyword.default
    name = variable(parameter)
    if default and default != "None":
        others = {keyword.name: f"{keyword.name}_value" for keyword in call.keywords}
        value = f"MPI_{default}" if default.isupper() else others.get(default, default.lower())
        conversion = f"{given.source}.is_none() ? {value} : {conversion}"
    call.before.append(f"auto {name} = {conversion};")
    by_address = parameter.is_output or "by_reference" in parameter.flags
    call.values[parameter.name] = f"&{name}" if by_address else name


def _add_handle(call: Call, given: Given, is_self_checked: bool) -> None:
    parameter = given.parameter
    name, c_type = variable(parameter), _c_type(parameter)
    is_checked = given.source == "self" and is_self_checked
    checked = "self" if is_checked else f"expect({given.source}, family<{c_type}>, {given.label})"
    if parameter.is_output:
        call.before.append(f"Updated {name}({checked});")
        call.values[parameter.name] = f"reinterpret_cast<{c_type} *>(&{name}.handle)"
    else:
        _add_scalar(call, given, f"static_cast<{c_type}>(object_of({checked}).handle)")
    if parameter.kind.name == "op" and call.function.is_collective:
        call.kept.append(f"{given.source}.is_none() ? nullptr : object_of({given.source}).kept")
    if call.function.returns.name == "int":  # the handle, as an integer
        call.before.append(f"share(object_of({given.source}));")


def _length(call: Call, parameter: Parameter) -> str | None:
    """Of an array, or None if the array itself gives it."""
    if not parameter.implied:
        return call.values.get(str(parameter.length))
    source = call.function.parameter(parameter.implied.source)
    name = variable(source)
    return {
        "as": call.values.get(str(source.length), ""),
        "dimensions": f"support::dimension_count({name})",
        "last": f"({name}.empty() ? 0 : std::max({name}.back(), 0))",
        "sum": f"support::total({name}.data(), {name}.size())" if source.is_array else name,
    }[parameter.implied.rule]


def _add_array(call: Call, given: Given) -> str:
    parameter, source = given.parameter, given.source
    name, kind, length = variable(parameter), parameter.kind, _length(call, parameter)
    call.values[parameter.name] = f"{name}.data()"
    if kind.name == "weight":
        call.before.append(f"std::vector<int> {name}_storage;")
        weights = f"to_weights({given.operands}, {length}, {name}_storage)"
        call.before.append(f"const int *const {name} = {weights};")
        call.values[parameter.name] = name
        return "Integers | int | None"
    element, annotation = _number_type(parameter), "Integers"
    if kind.is_handle:
        element, annotation = kind.c_type, f"Sequence[{_class_name(parameter)}]"
    elif kind.name == "rank_range":
        element, annotation = "RankRange", "Sequence[Integers]"
        call.values[parameter.name] = f"reinterpret_cast<int (*)[3]>({name}.data())"
    elif kind.name == "logical":
        element, annotation = "int, bool", "Sequence[bool]"
    made = f"to_vector<{element}>({given.operands}, {length or -1})"
    if kind.name == "logical" and given.keyword.default:  # one value may stand for all
        one = f"{source}.is_none() || PyBool_Check({source}.ptr())"
        made = f"{one} ? std::vector<int>({length} + 1, to<bool>({given.operands})) : {made}"
        annotation += " | bool | None"
    if any(
        p.implied and (p.implied.rule, p.implied.source) == ("as", parameter.name)
        for p in call.function.parameters
    ):
        made = f"to_vector<{element}>({source}.is_none() ? py::tuple() : {source}, {given.label})"
        annotation += " | None"
    is_requests = kind.name == "request"
    call.before.append(
        f"Requests {name}({given.operands});" if is_requests else f"auto {name} = {made};"
    )
    if length is None:
        call.values[str(parameter.length)] = f"std::ssize({name})"
    if parameter.is_output and not is_requests:
        call.results[parameter.name] = Result(f"to_list({name}, std::ssize({name}))", "list[int]")
    return annotation


def _completed_count(call: Call) -> str | None:
    """Of a function that completes some of its requests."""
    lengths = (p for p in call.function.of_kind("length") if p.is_output)
    has_requests = any(p.is_array for p in call.function.of_kind("request"))
    return next(map(variable, lengths), None) if has_requests else None


def _add_status(call: Call, given: Given) -> str:
    parameter = given.parameter
    name = variable(parameter)
    if parameter.is_array:
        capacity = call.values[str(parameter.length)]
        call.before.append(f"Statuses {name}({given.source}, {capacity});")
        call.values[parameter.name] = f"{name}.data()"
        call.after.append(f"{name}.store({_completed_count(call) or capacity});")
        return "list[Status] | None"
    status = f"to<MPI_Status *>({given.operands})"
    call.before.append(f"auto *{name} = {given.source}.is_none() ? MPI_STATUS_IGNORE : {status};")
    call.values[parameter.name] = name
    return "Status | None"


def _add_text(call: Call, given: Given) -> str:
    parameter = given.parameter
    name, kind = variable(parameter), parameter.kind.name
    if kind != "string":
        is_one_list = kind == "strings"
        call.before.append(
            f"{'Strings' if is_one_list else 'StringLists'} {name}({given.operands});"
        )
        call.values[parameter.name] = f"{name}.data()"
        return "Iterable[Text] | None" if is_one_list else "Iterable[Iterable[Text] | None]"
    conversion = f"to<std::string>({given.operands})"
    is_optional = "at_root" in parameter.flags
    _add_scalar(
        call, given, f'{given.source}.is_none() ? "" : {conversion}' if is_optional else conversion
    )
    call.values[parameter.name] = f"{name}.c_str()"
    return "Text | None" if is_optional else "Text"


def _add_state(call: Call, given: Given) -> str:
    """The object lives until the package unpins it."""
    for parameter in call.function.of_kind("callback"):
        add_callback(call, parameter, given.source)
    call.values[given.parameter.name] = f"{given.source}.ptr()"
    call.on_success.append(f"{given.source}.inc_ref();")
    return "object"


def add_input(call: Call, given: Given, is_self_checked: bool) -> None:
    parameter = given.parameter
    kind, annotation = parameter.kind, "SupportsIndex"
    if kind.name == "status":
        annotation = _add_status(call, given)
    elif kind.name == "extra_state":
        annotation = _add_state(call, given)
    elif kind.name in ("string", "strings", "string_lists"):
        annotation = _add_text(call, given)
    elif parameter.is_array:
        annotation = _add_array(call, given)
    elif kind.is_handle:
        _add_handle(call, given, is_self_checked)
        annotation = _class_name(parameter)
    elif kind.name == "logical":
        _add_scalar(call, given, f"to<bool>({given.operands})")
        annotation = "bool"
    elif kind.name == "callback":
        _add_scalar(
            call, given, f"reinterpret_cast<{_c_type(parameter)} *>(to<void *>({given.operands}))"
        )
    elif kind.is_untyped_pointer:
        _add_scalar(call, given, f"to<void *>({given.operands})")
    elif kind.c_type == "double":
        _add_scalar(
            call, given, f"double(py::float_(py::reinterpret_borrow<py::object>({given.source})))"
        )
        annotation = "float"
    else:
        _add_scalar(call, given, f"to<{_number_type(parameter)}>({given.operands})")
        if parameter.is_output:
            call.results[parameter.name] = Result(f"py::int_({variable(parameter)})", "int")
    call.annotations[given.keyword.name] = annotation


def _result_class(call: Call, parameter: Parameter) -> str:
    """The table's result class applies to handles of the method's own kind."""
    if "persistent" in parameter.flags:
        return "Prequest"
    if parameter.kind.name != call.owner.kind:
        return _class_name(parameter)
    return call.entry.result or (call.owner.name if call.owner.kind == "comm" else "Self")


def _add_handle_output(call: Call, parameter: Parameter) -> Result:
    name, of = variable(parameter), f"family<{parameter.kind.c_type}>"
    annotation = _result_class(call, parameter)
    own_type = "py::type::handle_of(self)" if call.has_self else "self"
    made = own_type if annotation == "Self" else f"{annotation.lower()}_class"
    call.before.append(f"py::object {name} = new_object({made}, {of}, {of}.null);")
    # MPI may write the handle after the call, as in MPI_Comm_idup.
    call.values[parameter.name] = (
        f"reinterpret_cast<{parameter.kind.c_type} *>(&object_of({name}).handle)"
    )
    if "async" in parameter.flags:
        call.kept.append(name)
    if parameter.kind.name in _GET_DEFAULT_HANDLER:
        call.on_success.append(f'{name}.attr("_set_default_errhandler")();')
    return Result(name, annotation)


def _add_array_output(call: Call, parameter: Parameter) -> Result:
    name = variable(parameter)
    length = f"std::max<std::int64_t>({_length(call, parameter)}, 0)"
    # Only MPI_ERRCODES_IGNORE may be null.
    spare = "" if parameter.kind.name == "error_code" else " + 1"
    call.before.append(f"std::vector<{_c_type(parameter)}> {name}({length}{spare});")
    call.values[parameter.name] = f"{name}.data()"
    if count := _completed_count(call):
        return Result(f"to_list({name}, {count})", "list[int] | None")
    element = _class_name(parameter) if parameter.kind.is_handle else "int"
    return Result(f"to_list({name}, {length})", f"list[{element}]")


def _add_output(call: Call, parameter: Parameter) -> Result | None:
    name, kind = variable(parameter), parameter.kind
    if parameter.is_array:
        return _add_array_output(call, parameter)
    if kind.is_handle:
        return _add_handle_output(call, parameter)
    if kind.name == "string":
        call.before.append(f'char {name}[{parameter.length or _STRING_CAPACITY} + 1] = "";')
        call.values[parameter.name] = name
        return Result(f"from_text({name})", "str")
    initial = f"{_STRING_CAPACITY} + 1" if kind.name == "string_length" else ""
    call.before.append(f"{_c_type(parameter)} {name}{{{initial}}};")
    call.values[parameter.name] = f"&{name}"
    if kind.name == "string_length" or name == _completed_count(call):
        return None
    if kind.name == "logical":
        return Result(f"py::bool_({name} != 0)", "bool")
    if kind.c_type == "double":
        return Result(f"py::float_({name})", "float")
    if kind.is_untyped_pointer:
        return Result(f"py::int_(std::uintptr_t({name}))", "int")
    return Result(f"py::int_({name})", "int")


def add_remaining(call: Call) -> None:
    """The outputs, and the command line, which Python does not pass on."""
    function = call.function
    for parameter in function.parameters:
        if parameter.name in call.values or parameter.kind.name == "varargs":
            continue
        if parameter.kind.name in ("argc", "argv"):
            call.values[parameter.name] = "{}"
        elif result := _add_output(call, parameter):
            call.results[parameter.name] = result
    if any(not p.is_input for p in function.of_kind("win")):  # which gives out its memory itself
        for address in function.of_kind("base_pointer"):
            del call.results[address.name]
    elif function.of_kind("win") and (addresses := function.of_kind("base_pointer")):
        size = function.parameter("size")
        view = f"view_of_window(self, std::uintptr_t({variable(addresses[0])}), {variable(size)})"
        call.results[size.name] = Result(view, "buffer")
        del call.results[addresses[0].name]
    for address in function.of_kind("detached_pointer"):
        arguments = ", ".join(variable(p) for p in function.parameters if p.is_output)
        call.results = {
            address.name: Result(f"{loans(call)}.detached({arguments})", "Buffer | None")
        }
