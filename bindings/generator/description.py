"""Resolves the API description into the model. ``bindings/api/README.md`` gives its meaning."""

from dataclasses import replace
from pathlib import Path

from .kinds import KINDS
from .model import (
    Api,
    Blocks,
    Buffer,
    Completion,
    Constant,
    Effect,
    Epoch,
    Function,
    InPlace,
    Layout,
    Length,
    Lifetime,
    Parameter,
    Ranks,
    Target,
)
from .syntax import Entry, Line, Words, entries

API_DIRECTORY = Path(__file__).parent.parent / "api"

_FUNCTION_FLAGS = frozenset(
    {
        "anytime",
        "c_only",
        "callback",
        "collective",
        "deprecated",
        "file_errors",
        "inline",
        "knows_form",
        "may_block",
        "may_stall",
        "no_f08",
        "no_handler",
        "prefix",
        "shortcut",
        "synchronous",
        "unsupported",
    }
)
_COMPLETIONS = ("completes", "completes_locally", "may_complete")
_FUNCTION_KEYS = frozenset(
    {*_COMPLETIONS, "alias", "closes", "immediate", "notifies", "opens", "persistent", "target"}
)
_PARAMETER_FLAGS = frozenset(
    {
        "as_handle",
        "async",
        "at_root",
        "by_reference",
        "c_only",
        "conditional",
        "const",
        "ignored_by_no_op",
        "inout",
        "large_only",
        "not_hints",
        "null_if_empty",
        "nullable",
        "out",
        "partitions",
        "persistent",
        "read_only_at_root",
        "root",
        "started",
        "stripped",
    }
)
_BUFFER_KEYS = frozenset({"at", "blocks", "from", "in_place", "in_place_blocks", "lives", "to"})
_LENGTH_RULES = ("as", "dimensions", "last", "sum")


def _lifetime(entry: Entry, line: Line) -> Lifetime:
    if stated := line.words.value("lives"):
        return Lifetime(stated)
    for other in entry.lines:
        if other.kind == "request" and "out" in other.words.flags:
            is_persistent = "persistent" in other.words.flags
            return Lifetime.PERSISTENT_REQUEST if is_persistent else Lifetime.REQUEST
    return Lifetime.EPOCH if "target" in entry.words.values else Lifetime.CALL


def _implied_length(entry: Entry, line: Line) -> Length | None:
    if line.length == "*":
        buffers = [other.name for other in entry.lines if line.name in other.shape]
        if not buffers:
            raise ValueError(f"{line.name}: only a buffer's arrays have the length *")
        return Length("blocks", buffers[0])
    rule, _, source = (line.length or "").partition(":")
    if source and rule not in _LENGTH_RULES:
        raise ValueError(f"{line.name}: unknown length {line.length}")
    return Length(rule, source) if source else None


def _parameter(entry: Entry, line: Line, callbacks: dict[str, Function]) -> Parameter:
    if line.kind not in KINDS:
        raise ValueError(f"{line.name}: unknown kind {line.kind}")
    if line.callback and line.callback not in callbacks:
        raise ValueError(f"{line.name}: unknown callback {line.callback}")
    keys = _BUFFER_KEYS if line.kind == "buffer" else frozenset()
    line.words.require_known(_PARAMETER_FLAGS, keys, f"{line.name}: ")
    implied = _implied_length(entry, line)
    flags = set(line.words.flags)
    if "at_root" in flags:
        flags.add("conditional")
    if (line.shape or line.length == "*") and _lifetime(entry, line) is not Lifetime.CALL:
        flags.add("async")
    length = "*" if implied else line.length
    callback = callbacks.get(line.callback or "")
    return Parameter(line.name, KINDS[line.kind], length, callback, frozenset(flags), implied)


def _named(function: Function, name: str | None, *kinds: str) -> Parameter | None:
    """The parameter that a fact refers to. The count ``1`` is none."""
    if name in (None, "1"):
        return None
    return _required(function, str(name), *kinds)


def _required(function: Function, name: str, *kinds: str) -> Parameter:
    parameter = function.parameter(name)
    if parameter.kind.name not in kinds:
        raise ValueError(f"{name} has the kind {parameter.kind.name}, not {' or '.join(kinds)}")
    return parameter


def _layout(line: Line, count: Parameter | None) -> Layout:
    if len(line.shape) > 3:
        raise ValueError(f"{line.name}: expected at most a count, displacements and a datatype")
    if len(line.shape) != 2:
        return {0: Layout.ADDRESS, 1: Layout.BYTES, 3: Layout.VECTOR}[len(line.shape)]
    if count is None:
        return Layout.ELEMENT
    return Layout.PACKED if count.is_array else Layout.ITEMS


def _buffer(function: Function, entry: Entry, line: Line) -> Buffer:
    shape, words = line.shape, line.words
    sizes = ("count", "large_count", "aint", "byte_offset")
    count = _named(function, shape[0] if shape else None, *sizes)
    in_place_blocks = words.value("in_place_blocks")
    buffer = Buffer(
        parameter=function.parameter(line.name),
        layout=_layout(line, count),
        count=count,
        displacements=_named(function, shape[1] if shape[2:] else None, "displacement", "aint"),
        datatype=_named(function, shape[-1] if shape[1:] else None, "datatype"),
        blocks=Blocks(words.value("blocks") or "one"),
        in_place_blocks=Blocks(in_place_blocks) if in_place_blocks else None,
        at=Ranks(words.value("at") or "all"),
        in_place=InPlace(words.value("in_place") or "never"),
        lives=_lifetime(entry, line),
        to=_named(function, words.value("to"), "rank"),
        source=_named(function, words.value("from"), "rank"),
    )
    _require_context(function, buffer)
    return buffer


def _require_context(function: Function, buffer: Buffer) -> None:
    """Each rule of a buffer needs the argument that it is evaluated on."""
    is_rooted = (
        buffer.at not in (Ranks.ALL, Ranks.AFTER_FIRST)
        or buffer.in_place is InPlace.ROOT
        or buffer.is_read_only_at_root
    )
    spans_ranks = buffer.blocks not in (Blocks.ONE, Blocks.PARTITIONS) or buffer.at is not Ranks.ALL
    needs = {
        "a parameter flagged root": (is_rooted, function.root),
        "a communicator": (is_rooted or spans_ranks, function.communicator),
        "a parameter flagged partitions": (buffer.blocks is Blocks.PARTITIONS, function.partitions),
        "an operation": (buffer.is_ignored_by_no_op, function.of_kind("op")),
        "blocks=": (buffer.count and buffer.count.is_array, buffer.blocks is not Blocks.ONE),
    }
    for what, (is_needed, is_there) in needs.items():
        if is_needed and not is_there:
            raise ValueError(f"{buffer.name}: needs {what}")


def _target(function: Function, words: Words) -> Target | None:
    if "target" not in words.values:
        return None
    windows = function.of_kind("win")
    if len(words.values["target"]) != 5 or not windows:
        raise ValueError("expected a window, and target(effect, rank, displacement, count, type)")
    effect, rank, displacement, count, datatype = words.values["target"]
    return Target(
        effect=Effect(effect),
        window=windows[0],
        rank=_required(function, rank, "rank"),
        displacement=_required(function, displacement, "aint"),
        count=_named(function, count, "count"),
        datatype=_required(function, datatype, "datatype"),
        op=next(iter(function.of_kind("op")), None),
        notification=_named(function, words.value("notifies"), "int"),
    )


def _completion(function: Function, words: Words) -> Completion | None:
    for key in _COMPLETIONS:
        if names := words.values.get(key):
            return Completion(
                handle=_required(function, names[0], "win", "request", "file"),
                rank=_named(function, names[1] if names[1:] else None, "rank"),
                is_local=key == "completes_locally",
                is_certain=key != "may_complete",
            )
    return None


def _function(entry: Entry, callbacks: dict[str, Function]) -> Function:
    words = entry.words
    words.require_known(_FUNCTION_FLAGS, _FUNCTION_KEYS, "")
    if entry.returns not in KINDS:
        raise ValueError(f"unknown kind {entry.returns}")
    parameters = tuple(_parameter(entry, line, callbacks) for line in entry.lines)
    plain = Function(
        entry.name, entry.chapter, entry.summary, KINDS[entry.returns], parameters, words.flags
    )
    for parameter in parameters:
        if parameter.implied:
            plain.parameter(parameter.implied.source)
    opens, closes = words.value("opens"), words.value("closes")
    return replace(
        plain,
        buffers=tuple(_buffer(plain, entry, line) for line in entry.lines if line.kind == "buffer"),
        target=_target(plain, words),
        completion=_completion(plain, words),
        opens=Epoch(opens) if opens else None,
        closes=Epoch(closes) if closes else None,
    )


def _derived_entry(entry: Entry, form: str) -> Entry:
    """The immediate or the persistent form: a request takes the place of the wait."""

    def line(name: str, *flags: str) -> Line:
        return Line(name, name, None, None, [], Words(frozenset(flags), {}))

    summary, added = f"Starts {entry.name}, and gives a request.", [line("request", "out")]
    if form == "persistent":
        hints = [line("info")] if "collective" in entry.words.flags else []
        summary = f"Prepares a persistent {entry.name}."
        added = [*hints, line("request", "out", "persistent")]
    return replace(
        entry,
        name=entry.words.values[form][0],
        summary=summary,
        words=replace(entry.words, flags=entry.words.flags - {"may_block"} | {"may_stall"}),
        lines=[*entry.lines, *added],
    )


def _with_forms(entry: Entry, callbacks: dict[str, Function]) -> list[Function]:
    try:
        blocking = _function(entry, callbacks)
        derived = {
            form: _function(_derived_entry(entry, form), callbacks)
            for form in ("immediate", "persistent")
            if form in entry.words.values
        }
    except ValueError as error:
        raise ValueError(f"{entry.name}: {error}") from None
    if alias := entry.words.value("alias"):
        flags, summary = blocking.flags | {"c_only"}, f"Another name of {entry.name}."
        return [
            blocking,
            replace(blocking, name=alias, summary=summary, flags=flags, derived_from=entry.name),
        ]
    if not derived:
        return [blocking]
    return [replace(blocking, flags=blocking.flags | {"blocking_form"})] + [
        replace(function, flags=function.flags | {f"{form}_form"}, derived_from=entry.name)
        for form, function in derived.items()
    ]


def _constants(path: Path) -> tuple[Constant, ...]:
    rows = []
    category = ""
    for line in path.read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            category = line.strip("[]")
        elif line and not line.startswith("#"):
            rows.append((category, *line.split()))
    values = {name: value for _, name, _, value, *_ in rows}
    return tuple(
        Constant(name, category, c_type, int(values.get(value, value), 0), *holds)
        for category, name, c_type, value, *holds in rows
    )


def load(directory: Path = API_DIRECTORY) -> Api:
    everything = [
        entry
        for path in sorted(directory.glob("*.api"))
        for entry in entries(path.stem, path.read_text(encoding="utf-8"))
    ]
    callbacks = {e.name: _with_forms(e, {})[0] for e in everything if "callback" in e.words.flags}
    functions: dict[str, Function] = {}
    for entry in everything:
        for function in [] if entry.name in callbacks else _with_forms(entry, callbacks):
            if functions.setdefault(function.name, function) is not function:
                raise ValueError(f"{function.name}: described twice")
    constants = _constants(directory / "constants.txt")
    return Api(tuple(functions.values()), tuple(callbacks.values()), constants)
