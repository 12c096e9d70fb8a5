"""Arguments that are buffers, and the ones that depend on them."""

from .call import Call, Given, variable

# The roles that say how many blocks a buffer holds.
_BLOCKS = {
    "peers": "peer_count({comm})",
    "members": "local_size({comm})",
    "members_in_place": "{previous}.is_in_place() ? local_size({comm}) : 1",
    "sources": "source_count({comm})",
    "destinations": "destination_count({comm})",
    "partitions": "{partitions}",
}
# The roles that say where it is ignored.
_IGNORED = {
    "root": "!is_root({comm}, {root})",
    "leaf": "!is_leaf({root})",
    "broadcast": "{root} == MPI_PROC_NULL",
}
# The roles that say whether it is written, where the description does not.
_ACCESS = {
    "broadcast": "is_root({comm}, {root}) ? Access::read : Access::write",
    "written": "Access::write",
}
# The roles that say where it may be MPI_IN_PLACE.
_IN_PLACE = {
    "in_place": "{object} == Py_None && is_intra({comm})",
    "leaf": "{object} == Py_None && is_root({comm}, {root})",
}


def _access(given: Given) -> str:
    first = given.argument.first
    is_lent = given.argument.form == "bytes" and "const" not in first.flags
    return "Access::write" if first.is_output or is_lent else "Access::read"


def _use(call: Call, given: Given, previous: str) -> str:
    def chosen(table: dict[str, str], default: str) -> str:
        text = next((table[role] for role in given.keyword.roles if role in table), default)
        return text.format(previous=previous, object=given.source, **call.values)

    if unknown := set(given.keyword.roles) - {*_BLOCKS, *_IGNORED, *_ACCESS, *_IN_PLACE}:
        raise ValueError(f"{call.entry.name}: unknown roles {sorted(unknown)}")
    members = [given.label, chosen(_ACCESS, _access(given)), chosen(_BLOCKS, "1")]
    members += [chosen(_IGNORED, "false"), chosen(_IN_PLACE, "false")]
    return f"{{{', '.join(members)}}}"


def _add_buffer(call: Call, given: Given, previous: str) -> None:
    argument = given.argument
    name = variable(argument.first)
    call.annotations[given.keyword.name] = (
        "Buffer | None" if argument.form == "bytes" else "BufSpec"
    )
    if argument.form == "bytes":
        call.before.append(f"const Bytes {name}({given.source}, {given.label}, {_access(given)});")
        fields = [".address", ".size"]
    elif argument.form == "blocks":
        has_types = argument.parameters[-1].is_array
        types = f"BlockMessage::Types::{'one_for_each_block' if has_types else 'one'}"
        use = _use(call, given, previous)
        call.before.append(f"const BlockMessage {name}({given.source}, {use}, {types});")
        fields = ["->bytes.address", "->counts.data()", "->displacements.data()"]
        fields.append("->datatypes.data()" if has_types else ".datatype")
    else:
        call.before.append(f"const Message {name}({given.source}, {_use(call, given, previous)});")
        call.sizes.append(f"{name}.bytes.size")
        fields = [".address", ".count", ".datatype"] if argument.form == "message" else [".address"]
    for parameter, member in zip(argument.parameters, fields, strict=False):
        call.values[parameter.name] = name + member
    if argument.form != "bytes":
        call.kept.append(f"{name}.owner()")


def _relate_operands(call: Call, operands: list[Given], counts: Given | None) -> None:
    source, result = (variable(given.argument.first) for given in operands)
    first, *shared = operands[0].argument.parameters
    is_collective = "comm" in call.values
    if is_collective:
        call.values[first.name] = f"input_address({source}, {result})"
    if counts:
        name = variable(counts.argument.first)
        call.before.append(
            f"const ScatteredCounts {name}"
            f"({counts.source}, {source}, {result}, {call.values['comm']});"
        )
        call.annotations[counts.keyword.name] = "Integers | None"
        call.values[counts.argument.first.name] = f"{name}.data()"
        call.values[shared[0].name] = f"{result}.datatype"
        call.kept.append(f"{name}.owner()")
    else:
        call.before.append(f"const Message &operand = agree({source}, {result});")
        call.values[shared[0].name] = "operand.count"
        call.values[shared[1].name] = "operand.datatype"


def _relate_elements(call: Call, elements: list[Given]) -> None:
    names = [variable(given.argument.first) for given in elements]
    call.before.append("if (target_rank_value != MPI_PROC_NULL) {")
    for name in names:
        checked = name
        if name == names[0] and "op" in call.values:
            checked = (
                f"{call.values['op']} == MPI_NO_OP ? first_given({name}, {names[-1]}) : {name}"
            )
        call.before.append(f"  expect_single_element({checked}, {names[-1]});")
    call.before.append("}")
    call.values[elements[0].argument.parameters[-1].name] = f"{names[-1]}.datatype"


def _add_target(call: Call, target: Given, messages: list[Given]) -> None:
    names = [variable(given.argument.first) for given in messages]
    local = names[0] if len(names) == 1 else f"first_given({', '.join(names)})"
    call.before.append(f"const Target target({target.source}, {local});")
    call.annotations[target.keyword.name] = "TargetSpec"
    members = ("displacement", "count", "datatype")
    for parameter, member in zip(target.argument.parameters, members, strict=True):
        call.values[parameter.name] = f"target.{member}"


def add_buffers(call: Call, arguments: list[Given]) -> None:
    """Call this once the plain values, on which roles depend, are in place."""

    def of_form(*forms: str) -> list[Given]:
        return [given for given in arguments if given.argument.form in forms]

    previous = ""
    for given in of_form("message", "blocks", "operand", "element", "bytes"):
        _add_buffer(call, given, previous)
        previous = variable(given.argument.first)
    if operands := of_form("operand"):
        _relate_operands(call, operands, next(iter(of_form("counts")), None))
    if elements := of_form("element"):
        _relate_elements(call, elements)
    for target in of_form("target"):
        _add_target(call, target, of_form("message"))
