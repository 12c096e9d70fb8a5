"""The lower-case forms of the calls that complete requests, claim messages or move blocks."""

from .. import extents
from ..model import Blocks
from .call import Call, Result, variable
from .expressions import attribute


def _needs_status(call: Call) -> str:
    """Makes MPI report into one, even if the caller gave none."""
    (parameter,) = call.function.of_kind("status")
    name = variable(parameter)
    if parameter.is_array:
        call.before.append(f"{name}.resize({call.values[str(parameter.length)]}, empty_status);")
        return f"{name}.data()"
    call.before.append("MPI_Status own_status = empty_status;")
    call.before.append(f"if ({name} == MPI_STATUS_IGNORE) {name} = &own_status;")
    return name


def _received_objects(call: Call) -> Result:
    function = call.function
    (requests,) = function.of_kind("request")
    statuses = _needs_status(call)
    objects = f"{variable(requests)}.objects" if requests.is_array else "self"
    call.before.append(f"const Outcomes outcomes({objects});")
    index = next(map(variable, function.of_kind("index")), None)
    if not function.of_kind("status")[0].is_array:
        result = Result(f"outcomes.of({index or 0}, *{statuses})", "Any")
    elif index:
        (count,) = (variable(p) for p in function.of_kind("length") if p.is_output)
        result = Result(f"outcomes.of({count}, {index}.data(), {statuses})", "list[Any] | None")
    else:
        count = call.values[str(requests.length)]
        result = Result(f"outcomes.of({count}, nullptr, {statuses})", "list[Any]")
    if "flag" not in call.results:
        return result
    annotation = result.annotation if result.annotation == "Any" else f"{result.annotation} | None"
    return Result(f"(flag_value != 0 ? {result.expression} : py::none())", annotation)


def exchange_objects(call: Call) -> Result:
    """A collective with an object for each block. Where there are several blocks, it is a list."""
    function, name = call.function, call.function.name.removeprefix("MPI_")
    sent, received = function.buffers
    deals = sent.blocks is not Blocks.ONE
    call.annotations["sendobj"] = "Iterable[Any] | None" if deals else "Any"

    sends, receives = (extents.matters(function, b, call.value) for b in (sent, received))
    objects = "py::object(py::make_tuple(sendobj_given))"
    if deals:
        objects = "py::reinterpret_borrow<py::object>(sendobj_given)"
    arguments = [
        *(attribute("self", method) for method in (name, f"{name}v")),
        f"{sends} ? {objects} : py::object(py::none())",
        *(extents.blocks(function, buffer, call.value) for buffer in (sent, received)),
        *([call.value(function.root)] if function.root else []),
    ]
    exchange = attribute("self", "_exchange")
    call.before.append(f"const py::object objects = {exchange}({', '.join(arguments)});")
    result = Result("objects", "list[Any] | None" if function.root else "list[Any]")
    if received.blocks is Blocks.ONE:
        result = Result("py::object(objects[py::int_(0)])", "Any")
    return Result(f"{receives} ? {result.expression} : py::object(py::none())", result.annotation)


def add_pickling(call: Call) -> None:
    """A completion also gives the objects. A claimed message gets room for its pickle."""
    function = call.function
    if function.completion:
        call.further_results.append(_received_objects(call))
    for message in function.of_kind("message"):
        arguments = (
            f"{'self' if call.has_self else 'comm_given'}, new_status(*{_needs_status(call)})"
        )
        condition = "if (flag_value != 0) " if "flag" in call.results else ""
        call.on_success.append(f'{condition}{variable(message)}.attr("_expect")({arguments});')
