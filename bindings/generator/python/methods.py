"""Plans one method, and writes its C++."""

from .buffers import add_buffers
from .call import Argument, Call, Given, Result, variable
from .grouping import group
from .table import Class, Entry, Keyword
from .values import add_input, add_remaining, new_handle


def _bind(call: Call, arguments: list[Argument]) -> list[Given]:
    """Matches by name, gives ``self`` the first handle left over, and matches the rest in order."""

    def can_be_self(argument: Argument) -> bool:
        return argument.first.kind.name == call.owner.kind and not argument.first.is_array

    if call.entry.keywords is None:
        call.keywords = [Keyword(a.name) for a in arguments if not can_be_self(a)]
    else:
        call.keywords = list(call.entry.keywords)
    call.has_self = len(arguments) == len(call.keywords) + 1
    own = [a for a in arguments if can_be_self(a)][: int(call.has_self)]
    free = [a for a in arguments if a not in own]
    if len(free) != len(call.keywords):
        raise ValueError(f"{call.entry.name}: {call.entry.function.name} takes other arguments")
    given = {a.name: Given(a, Keyword("self"), "self") for a in own}
    names = {keyword.name for keyword in call.keywords}
    unnamed = (a for a in free if a.name not in names)
    for i, keyword in enumerate(call.keywords):
        argument = next((a for a in free if a.name == keyword.name), None) or next(unnamed)
        given[argument.name] = Given(argument, keyword, f"given[{i}]")
    return [given[argument.name] for argument in arguments]


def _keep_buffers(call: Call) -> None:
    requests = [p for p in call.parameters if p.kind.name == "request" and not p.is_input]
    rank = next((call.values[p.name] for p in call.parameters if p.kind.name == "rank"), None)
    if requests and call.kept:
        kept = ", ".join(call.kept)
        call.on_success.append(f"keep_until_complete({variable(requests[0])}, {{{kept}}});")
    elif call.owner.kind == "win" and (call.kept or "completes" in call.entry.flags):
        pending = "PendingBuffers::of(self)"
        call.on_success += [f"{pending}.keep({rank}, {owner});" for owner in call.kept]
        if not call.kept:
            call.before.append("const auto started = PendingBuffers::now();")
            release = f"release({rank}, started)" if rank else "release_all(started)"
            call.on_success.append(f"{pending}.{release};")
    elif "frees" in call.entry.flags:
        call.before.append("void *const freed = object_of(self).handle;")
        call.on_success.append("PendingBuffers::forget(freed);")


def plan(owner: Class, entry: Entry) -> Call:
    call = Call(owner, entry)
    arguments = _bind(call, group(call.parameters))
    for given in arguments:
        if given.argument.form == "value":
            add_input(call, given)
    add_buffers(call, arguments)
    add_remaining(call)
    _keep_buffers(call)
    return call


def result_of(call: Call) -> Result:
    returns = call.entry.function.returns
    if returns.is_handle:
        return new_handle(call, returns.name, "returned")
    if returns.name == "seconds":
        return Result("Ref::take(PyFloat_FromDouble(returned))", "float")
    if returns.name != "error_code":
        return Result("from_integer(returned)", "int")
    results = {p: call.results[p.name] for p in call.parameters if p.name in call.results}
    if "optional" in call.entry.flags:
        flag = next(p for p in results if p.kind.name == "logical")
        (value,) = (result for p, result in results.items() if p is not flag)
        expression = f"({variable(flag)} != 0 ? {value.expression} : Ref::share(Py_None))"
        return Result(expression, f"{value.annotation} | None")
    if len(results) > 1:
        items = ", ".join(f"{result.expression}.get()" for result in results.values())
        annotations = ", ".join(result.annotation for result in results.values())
        return Result(f"tuple_of({{{items}}})", f"tuple[{annotations}]")
    constants = {"True": ("Py_True", "Literal[True]"), "Self": ("self", "Self")}
    constant, annotation = constants.get(call.entry.result or "", ("Py_None", "None"))
    return next(iter(results.values()), Result(f"Ref::share({constant})", annotation))


def _releases_gil(call: Call) -> str:
    sizes = " + ".join(call.sizes)
    if "shortcut" in call.entry.function.flags:
        return f"GilUntilWait released{{{sizes}}}"
    if "quick" in call.entry.flags:
        return f"ReleasedGil released(is_slow({sizes}))"
    return f"ReleasedGil released({'has_company()' if 'brief' in call.entry.flags else 'true'})"


def _invocation(call: Call) -> list[str]:
    function = call.entry.function
    callee = function.c_name(large=True)
    lines = []
    if callee.startswith("MPIX_"):
        lines.append(
            f"static auto *const extension = "
            f'reinterpret_cast<decltype(&{callee})>(find_extension("{callee}"));'
        )
        callee = "extension"
    values = ", ".join(call.values[p.name] for p in call.parameters if p.name in call.values)
    if function.returns.name != "error_code":
        return [*lines, f"const auto returned = {callee}({values});"]
    return [
        *lines,
        "int error_code = MPI_SUCCESS;",
        "{",
        f"  {_releases_gil(call)};",
        f"  error_code = {callee}({values});",
        "}",
        *call.after,
        "check(error_code);",
        *call.on_success,
    ]


def definition(call: Call) -> str:
    names = ", ".join(f'"{keyword.name}"' for keyword in call.keywords)
    required = sum(keyword.default is None for keyword in call.keywords)
    body = [
        f"static const char *const names[] = {{{names or 'nullptr'}}};",
        f'static const Signature signature{{"{call.entry.name}", {required}, names}};',
        f"std::array<PyObject *, {len(call.keywords)}> given;",
        "bind(signature, args, count, keywords, given);",
        *call.before,
        *_invocation(call),
        f"return {result_of(call).expression}.release();",
    ]
    # Compiling the others for size halves the time to build, and they are not short calls anyway.
    is_hot = bool(call.sizes) and call.owner.kind == "win" or "completes" in call.entry.flags
    return (
        f"{'' if is_hot else '[[gnu::cold]] '}PyObject *{call.symbol}"
        "([[maybe_unused]] PyObject *self, PyObject *const *args, Py_ssize_t count, "
        "PyObject *keywords) try {\n"
        + "".join(f"  {line}\n" for line in body)
        + "} catch (...) {\n  return translate_exception();\n}\n"
    )
