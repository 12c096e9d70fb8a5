"""How Java spells and describes each kind of parameter."""

from ..model import Parameter

ADDRESS_KINDS = ("aint", "byte_offset")
"""Open MPI takes these as ``int``, so their methods exist in both widths."""

_TYPES = {
    **dict.fromkeys((*ADDRESS_KINDS, "large_count", "file_offset"), "long"),
    **dict.fromkeys(("base_pointer", "detached_pointer"), "long"),
    **dict.fromkeys(("attribute", "buffer"), "Object"),
    "logical": "boolean",
    "rank_range": "int[]",
    "seconds": "double",
    "status": "Status",
    "string": "String",
    "strings": "String[]",
    "string_lists": "String[][]",
}
_MEANINGS = {
    "aint": "a displacement or a size",
    "attribute": "the value, which may be any object",
    "byte_offset": "a distance in bytes",
    "buffer": "an array, a buffer or a segment with the items",
    "comm": "a communicator",
    "count": "a number of items",
    "datatype": "the type of an item",
    "displacement": "where a block starts",
    "errhandler": "an error handler",
    "error_code": "an error code",
    "file_offset": "a position in the file",
    "group": "a group of processes",
    "info": "hints, or {@link MPI#INFO_NULL}",
    "keyval": "an attribute key",
    "offset": "a distance in items",
    "op": "the operation that combines values",
    "rank": "a rank",
    "rank_range": "a first rank, a last rank and a stride",
    "request": "the request of an operation",
    "status": "the source, tag and size of the message",
    "tag": "a message tag",
    "weight": "the weight of an edge",
    "win": "a window",
}
_NAMED_MEANINGS = {
    "amode": "a sum of modes such as {@link MPI#MODE_RDWR}",
    "array_of_errcodes": "the outcome for one new process; the array may be null",
    "array_of_indices": "the index of a request that completed",
    "assert": "0, or promises such as {@link MPI#MODE_NOCHECK}",
    "color": "which new communicator to join, or {@link MPI#UNDEFINED}",
    "coords": "a coordinate",
    "datarep": "the name of an encoding",
    "dest": "the receiver's rank",
    "dims": "the number of ranks along a dimension",
    "disp_unit": "the bytes in one unit of displacement",
    "edges": "the node that an edge leads to",
    "etype": "the unit of access",
    "filetype": "the pattern that tiles the file",
    "flag": "whether that is so",
    "level": "0 asks a profiling library to stop, and 1 to go on",
    "lock_type": "{@link MPI#LOCK_SHARED} or {@link MPI#LOCK_EXCLUSIVE}",
    "maxindegree": "the number of edges that arrive",
    "maxoutdegree": "the number of edges that leave",
    "periods": "whether a dimension wraps around",
    "position": "where in the packed message the items are",
    "rank_dest": "the rank to send to, or {@link MPI#PROC_NULL}",
    "rank_source": "the rank to receive from, or {@link MPI#PROC_NULL}",
    "reorder": "whether the ranks may be renumbered",
    "required": "a level such as {@link MPI#THREAD_MULTIPLE}",
    "root": "the root's rank",
    "source": "the sender's rank, or {@link MPI#ANY_SOURCE}",
    "target_disp": "where the access starts, in the target's displacement units",
    "target_rank": "the target's rank",
}
_SIDES = {
    "origin_": " in the origin's buffer",
    "result_": " in the result's buffer",
    "target_": " at the target",
    "send": " to send",
    "recv": " to receive",
}


def capitalised(word: str) -> str:
    return word[0].upper() + word[1:]


def camel_case(name: str) -> str:
    first, *rest = name.split("_")
    return first + "".join(map(capitalised, rest))


def kind_of(java_class: str) -> str:
    """The kind of parameter that is the receiver of a class's methods."""
    name = java_class.lower()
    return next((kind for kind in ("comm", "request") if name.endswith(kind)), name)


def c_prefix(java_class: str) -> str:
    return "Type" if java_class == "Datatype" else java_class


def name_of(parameter: Parameter) -> str:
    if parameter.kind.name == "keyval":
        return "keyval"
    name = parameter.name.removeprefix("array_of_")
    return "assertion" if name == "assert" else camel_case(name)


def class_of(handle: Parameter) -> str:
    return "Prequest" if handle.flags & {"persistent", "started"} else capitalised(handle.kind.name)


def element_type(parameter: Parameter) -> str:
    if parameter.kind.is_handle:
        return class_of(parameter)
    if parameter.kind.name in _TYPES or parameter.kind.c_type == "int":
        return _TYPES.get(parameter.kind.name, "int")
    raise ValueError(f"{parameter.name}: Java has no type for the kind {parameter.kind.name}")


def type_of(parameter: Parameter) -> str:
    return element_type(parameter) + ("[]" if parameter.is_array else "")


def element_meaning(parameter: Parameter) -> str:
    phrase = _MEANINGS.get(parameter.kind.name, f"the standard's {{@code {parameter.name}}}")
    if parameter.kind.name in ("count", "datatype"):
        phrase += "".join(side for key, side in _SIDES.items() if parameter.name.startswith(key))
    if parameter.kind.name == "index" and not parameter.is_input and not parameter.is_array:
        return "the index of the request that completed, or {@link MPI#UNDEFINED}"
    return _NAMED_MEANINGS.get(parameter.name, phrase)


def meaning(parameter: Parameter) -> str:
    """A phrase for Javadoc."""
    return ("in each element, " if parameter.is_array else "") + element_meaning(parameter)
