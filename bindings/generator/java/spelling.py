"""How Java spells and describes each kind of parameter."""

from ..model import Parameter
from .table import camel_case

RECEIVER_KINDS = {
    **dict.fromkeys(("Comm", "Intracomm", "Intercomm", "CartComm", "GraphComm"), "comm"),
    **{
        name: name.lower()
        for name in ("Datatype", "File", "Group", "Info", "Message", "Status", "Win")
    },
}
ADDRESS_KINDS = ("aint", "byte_offset")
"""Open MPI takes these as ``int``, so their methods exist in both widths."""

_TYPES = {
    **dict.fromkeys((*ADDRESS_KINDS, "large_count", "file_offset"), "long"),
    "logical": "boolean",
    "rank_range": "int[]",
    "seconds": "double",
    "status": "Status",
    "string": "String",
    "strings": "String[]",
    "string_lists": "String[][]",
}
_RENAMED = {"assert": "assertion"}
_MEANINGS = {
    "aint": "a displacement or a size",
    "byte_offset": "a distance in bytes",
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
    "request": "the request that completes the operation",
    "status": "the source, tag and size of the message",
    "tag": "a message tag",
    "weight": "the weight of an edge",
}
_NAMED_MEANINGS = {
    "assert": "0, or promises such as {@link MPI#MODE_NOCHECK}",
    "color": "which new communicator to join, or {@link MPI#UNDEFINED}",
    "dest": "the receiver's rank",
    "lock_type": "{@link MPI#LOCK_SHARED} or {@link MPI#LOCK_EXCLUSIVE}",
    "reorder": "whether the ranks may be renumbered",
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


def name_of(parameter: Parameter) -> str:
    return _RENAMED.get(parameter.name) or camel_case(parameter.name)


def element_type(parameter: Parameter) -> str:
    if parameter.kind.is_handle:
        return parameter.kind.name.capitalize()
    return _TYPES.get(parameter.kind.name, "int")


def type_of(parameter: Parameter) -> str:
    return element_type(parameter) + ("[]" if parameter.is_array else "")


def meaning(parameter: Parameter, java_type: str) -> str:
    """A phrase for Javadoc."""
    if parameter.kind.name == "buffer":
        role = "receives data" if parameter.is_output else "holds the data"
        if java_type == "Buffer":
            return f"a direct buffer that {role}, kept alive until the operation completes"
        return f"an array or a buffer that {role}"
    phrase = _MEANINGS.get(parameter.kind.name, f"the standard's {{@code {parameter.name}}}")
    if parameter.kind.name in ("count", "datatype"):
        phrase += "".join(side for key, side in _SIDES.items() if parameter.name.startswith(key))
    phrase = _NAMED_MEANINGS.get(parameter.name, phrase)
    return f"in each element, {phrase}" if parameter.is_array else phrase
