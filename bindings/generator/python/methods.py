"""Plans one method, and writes its C++."""

from ..model import Function, Lifetime, Waits
from .buffers import add_buffers, add_target, loans
from .call import Call, Given, Result, variable
from .expressions import python_expression
from .pickled import add_pickling, exchange_objects
from .signatures import bind_arguments, is_whole_target
from .table import Class, Entry, Keyword, Table
from .values import add_input, add_remaining

# The chapters whose calls programs make in their inner loops.
_TIMED_CHAPTERS = (
    "collectives",
    "datatypes",
    "notified",
    "one_sided",
    "point_to_point",
    "requests",
)
# With only these parameters, a call that never waits takes no lock of the library's either.
_LOCK_FREE = (
    "aint",
    "byte_offset",
    "count",
    "error_code",
    "int",
    "logical",
    "rank",
    "status",
    "tag",
)


def is_timed(call: Call) -> bool:
    """Whether CPython calls it directly. The others go through pybind11, which takes longer."""
    if call.delegation:
        return True
    function = call.function
    return function.chapter in _TIMED_CHAPTERS or bool(function.buffers) or _is_inquiry(function)


def _is_inquiry(function: Function) -> bool:
    return (
        function.waits is Waits.NEVER
        and all(
            p.kind.name in _LOCK_FREE
            or (p.kind.is_handle and not p.is_output)
            or p.kind.name == "buffer"
            for p in function.parameters
        )
        and not function.of_kind("errhandler", "info", "file")
    )


def _keep_buffers(call: Call) -> None:
    function, completion = call.function, call.function.completion
    lives = {buffer.lives for buffer in function.buffers}
    if function.request and call.kept:
        kept = ", ".join(call.kept)
        call.on_success.append(f"keep_until_complete({variable(function.request)}, {{{kept}}});")
    elif lives & {Lifetime.EPOCH, Lifetime.SPLIT_COLLECTIVE}:
        rank = call.value(function.target.rank) if function.target else "0"
        call.on_success += [f"{loans(call)}.keep({rank}, {owner});" for owner in call.kept]
    elif (
        completion and completion.handle.kind.name != "request" and not completion.handle.is_output
    ):
        call.before.append("const auto started = Loans::now();")
        release = f"release({call.value(completion.rank)}, " if completion.rank else "release_all("
        call.on_success.append(f"{loans(call)}.{release}started);")


def _delegation(call: Call) -> Result:
    """Of a wrapper, or of a collective's form for objects."""
    entry = call.entry
    call.has_self = bool(call.owner.name)
    if entry.expression:
        call.keywords = list(entry.keywords or ())
        return Result(python_expression(entry.expression, call.keywords), str(entry.result))
    comm, root = call.function.communicator, call.function.root
    assert comm
    call.keywords = [Keyword("sendobj")]
    add_input(call, Given(comm, Keyword("self"), "self"), is_self_checked=True)
    if root:
        call.keywords.append(Keyword("root", "0"))
        add_input(call, Given(root, call.keywords[-1], "root_given"), is_self_checked=True)
    return exchange_objects(call)


def plan(table: Table, owner: Class, entry: Entry) -> Call:
    call = Call(owner, entry)
    if entry.expression or (entry.is_variant and call.function.is_collective):
        call.delegation = _delegation(call)
        return call
    arguments = bind_arguments(table, call)
    function = call.function
    targets = [given for given in arguments if is_whole_target(function, given.parameter)]
    buffers = [given for given in arguments if function.buffer(given.parameter)]
    for given in arguments:
        if given not in targets + buffers:
            add_input(call, given, is_self_checked=is_timed(call))
    add_buffers(call, buffers)
    for given in targets:
        add_target(call, given)
    add_remaining(call)
    _keep_buffers(call)
    if entry.is_variant:
        add_pickling(call)
    return call


def outputs(call: Call) -> list[Result]:
    own = [call.results[p.name] for p in call.function.parameters if p.name in call.results]
    return own + call.further_results


def result_of(call: Call) -> Result:
    if call.delegation:
        return call.delegation
    function, returns, results = call.function, call.function.returns, outputs(call)
    if returns.is_handle:
        return Result('self.attr("fromhandle")(std::uintptr_t(returned))', "Self")
    if returns.name != "error_code":
        if returns.c_type == "double":
            return Result("take(PyFloat_FromDouble(returned))", "float")
        return Result("py::int_(returned)", "int")
    if len(results) == 2 and "flag" in call.results and not function.of_kind("request"):
        (value,) = (result for result in results if result != call.results["flag"])
        expression = f"flag_value != 0 ? py::object({value.expression}) : py::none()"
        return Result(expression, f"{value.annotation} | None")
    if len(results) > 1:
        items = ", ".join(result.expression for result in results)
        annotations = ", ".join(result.annotation for result in results)
        return Result(f"py::make_tuple({items})", f"tuple[{annotations}]")
    constants = {
        "True": Result("py::bool_(true)", "Literal[True]"),
        "Self": Result("py::reinterpret_borrow<py::object>(self)", "Self"),
    }
    return next(iter(results), constants.get(str(call.entry.result), Result("py::none()", "None")))


def _gil_policy(call: Call) -> tuple[str, str]:
    """The class of ``blocking.hpp`` that gives up the GIL, and its argument."""
    function, size = call.function, " + ".join(call.sizes) or "0"
    if "shortcut" in function.flags:
        return "GilUntilWait", size
    if function.waits is Waits.OFTEN or function.target:
        return "ReleasedGil", "true"
    return "ReleasedGil", f"is_slow({size})" if _is_inquiry(function) else "has_company()"


def _invocation(call: Call) -> list[str]:
    function = call.function
    callee = function.c_name(large=True)
    lines = []
    if callee.startswith("MPIX_"):
        lines.append(
            f"static auto *const extension = "
            f'reinterpret_cast<decltype(&{callee})>(find_extension("{callee}"));'
        )
        callee = "extension"
    values = ", ".join(call.value(p) for p in function.parameters if p.name in call.values)
    if function.returns.name != "error_code":
        return [*lines, f"const auto returned = {callee}({values});"]
    release, condition = _gil_policy(call)
    return [
        *lines,
        "int error_code = MPI_SUCCESS;",
        "{",
        f"  {release} released({condition});",
        f"  error_code = {callee}({values});",
        "}",
        *call.after,
        "check(error_code);",
        *call.on_success,
    ]


def definition(call: Call) -> str:
    parameters = ["[[maybe_unused]] py::handle self"] if call.owner.name else []
    parameters += [f"py::handle {keyword.name}_given" for keyword in call.keywords]
    invocation = [] if call.delegation else _invocation(call)
    body = [*call.before, *invocation, f"return {result_of(call).expression};"]
    # Compiling the others for size halves the time to build, and they are not short calls anyway.
    function = call.entry.function
    is_hot = function and (
        function.target or function.flags & {"shortcut", "inline"} or not function.parameters
    )
    return (
        f"[[gnu::{'always_inline' if is_hot else 'cold'}]] inline py::object "
        f"{call.symbol}({', '.join(parameters)}) {{\n"
        + "".join(f"  {line}\n" for line in body)
        + "}\n"
    )
