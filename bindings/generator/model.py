"""The resolved API description, which every emitter reads. ``description.py`` builds it."""

from dataclasses import dataclass
from enum import Enum

from .kinds import Kind


class Layout(Enum):
    """Which arguments give the extent of a buffer."""

    ITEMS = "items"
    """A count and a datatype, for each block."""
    ELEMENT = "element"
    """One item of a datatype."""
    VECTOR = "vector"
    """A count and a displacement for each block: in bytes if each has its own datatype."""
    PACKED = "packed"
    """A count for each block, and the blocks follow each other."""
    BYTES = "bytes"
    ADDRESS = "address"
    """None: the call only identifies memory, or the extent is not among its arguments."""


class Blocks(Enum):
    """How many blocks a buffer holds."""

    ONE = "one"
    PEERS = "peers"
    """One for each rank of the remote group, or of the group of an intracommunicator."""
    MEMBERS = "members"
    """One for each rank of the local group."""
    SOURCES = "sources"
    DESTINATIONS = "destinations"
    PARTITIONS = "partitions"
    OWN = "own"
    """Of an array with a count for each member, only this rank's."""


class Ranks(Enum):
    """Where a buffer matters. Elsewhere the call ignores it."""

    ALL = "all"
    ROOT = "root"
    LEAVES = "leaves"
    """Where the root argument is neither MPI_ROOT nor MPI_PROC_NULL."""
    PARTICIPANTS = "participants"
    """Where the root argument is not MPI_PROC_NULL."""
    AFTER_FIRST = "after_first"
    """At every rank but 0, and there too if the other buffer is in place."""


class InPlace(Enum):
    """At which ranks of an intracommunicator a buffer may be MPI_IN_PLACE."""

    NEVER = "never"
    ALL = "all"
    ROOT = "root"


class Lifetime(Enum):
    """Until when the library may use a buffer."""

    CALL = "call"
    REQUEST = "request"
    PERSISTENT_REQUEST = "persistent_request"
    EPOCH = "epoch"
    """Until a call completes the window's operations to the target."""
    WINDOW = "window"
    ATTACHED = "attached"
    SPLIT_COLLECTIVE = "split_collective"


class Waits(Enum):
    """Whether a call waits for another process, another thread or storage."""

    NEVER = "never"
    RARELY = "may_stall"
    OFTEN = "may_block"


class Effect(Enum):
    PUT = "put"
    GET = "get"
    ACCUMULATE = "accumulate"
    GET_ACCUMULATE = "get_accumulate"
    COMPARE_AND_SWAP = "compare_and_swap"


class Epoch(Enum):
    FENCE = "fence"
    ACCESS = "access"
    EXPOSURE = "exposure"
    LOCK = "lock"
    LOCK_ALL = "lock_all"


@dataclass(frozen=True)
class Length:
    """The length of an array that no argument states."""

    rule: str
    """``blocks``, ``dimensions``, ``sum``, ``last`` or ``as``."""
    source: str
    """The name of the parameter that the rule applies to."""


@dataclass(frozen=True)
class Parameter:
    name: str
    kind: Kind
    length: str | None
    """Of an array or a string: a parameter, a constant, or ``*`` if it is implied."""
    callback: "Function | None"
    flags: frozenset[str]
    implied: Length | None = None

    @property
    def is_input(self) -> bool:
        return "out" not in self.flags

    @property
    def is_output(self) -> bool:
        return bool(self.flags & {"out", "inout"})

    @property
    def is_array(self) -> bool:
        return self.length is not None and self.kind.name != "string"

    @property
    def has_large_form(self) -> bool:
        if self.callback:
            return self.callback.has_large_form
        return self.kind.large_c_type is not None


@dataclass(frozen=True)
class Buffer:
    parameter: Parameter
    layout: Layout
    count: Parameter | None
    displacements: Parameter | None
    datatype: Parameter | None
    blocks: Blocks
    in_place_blocks: Blocks | None
    """Replaces ``blocks`` when the other buffer is MPI_IN_PLACE."""
    at: Ranks
    in_place: InPlace
    lives: Lifetime
    to: Parameter | None
    """The rank that a message goes to."""
    source: Parameter | None
    """The rank that a message comes from."""

    @property
    def name(self) -> str:
        return self.parameter.name

    @property
    def shape(self) -> list[Parameter]:
        """The arguments that give its extent."""
        return [p for p in (self.count, self.displacements, self.datatype) if p]

    @property
    def is_written(self) -> bool:
        is_lent = self.lives in (Lifetime.WINDOW, Lifetime.ATTACHED)
        return self.parameter.is_output or is_lent

    @property
    def is_read_only_at_root(self) -> bool:
        return "read_only_at_root" in self.parameter.flags

    @property
    def is_ignored_by_no_op(self) -> bool:
        return "ignored_by_no_op" in self.parameter.flags


@dataclass(frozen=True)
class Target:
    """What a one-sided call does in another rank's window."""

    effect: Effect
    window: Parameter
    rank: Parameter
    displacement: Parameter
    count: Parameter | None
    """None means one item."""
    datatype: Parameter
    op: Parameter | None
    notification: Parameter | None


@dataclass(frozen=True)
class Completion:
    """The operations whose buffers are free again after a call."""

    handle: Parameter
    """A window, a file with a split collective, a request or an array of requests."""
    rank: Parameter | None
    """Only those to this target."""
    is_local: bool
    """They may still be under way at their targets."""
    is_certain: bool
    """Otherwise the results say which of them completed."""


@dataclass(frozen=True)
class Function:
    name: str
    chapter: str
    summary: str
    returns: Kind
    parameters: tuple[Parameter, ...]
    flags: frozenset[str]
    buffers: tuple[Buffer, ...] = ()
    target: Target | None = None
    completion: Completion | None = None
    opens: Epoch | None = None
    closes: Epoch | None = None
    derived_from: str | None = None
    """The function whose entry and implementation this one shares, such as its blocking form."""

    @property
    def has_large_form(self) -> bool:
        return any(parameter.has_large_form for parameter in self.parameters)

    @property
    def forms(self) -> tuple[bool, ...]:
        """The values of ``large`` for which the function exists."""
        return (False, True) if self.has_large_form else (False,)

    def c_name(self, large: bool) -> str:
        return f"{self.name}_c" if large and self.has_large_form else self.name

    def parameters_of(self, large: bool) -> list[Parameter]:
        return [p for p in self.parameters if large or "large_only" not in p.flags]

    def parameter(self, name: str) -> Parameter:
        for parameter in self.parameters:
            if parameter.name == name:
                return parameter
        raise ValueError(f"no parameter is called {name}")

    def of_kind(self, *kinds: str) -> list[Parameter]:
        return [parameter for parameter in self.parameters if parameter.kind.name in kinds]

    def buffer(self, parameter: Parameter) -> Buffer | None:
        """The first buffer that is this parameter, or whose extent it gives."""
        return next((b for b in self.buffers if parameter in (b.parameter, *b.shape)), None)

    @property
    def waits(self) -> Waits:
        return next((waits for waits in Waits if waits.value in self.flags), Waits.NEVER)

    @property
    def is_collective(self) -> bool:
        return "collective" in self.flags

    @property
    def root(self) -> Parameter | None:
        return next((p for p in self.parameters if "root" in p.flags), None)

    @property
    def partitions(self) -> Parameter | None:
        return next((p for p in self.parameters if "partitions" in p.flags), None)

    @property
    def communicator(self) -> Parameter | None:
        return next((p for p in self.of_kind("comm") if p.is_input), None)

    @property
    def error_owner(self) -> Parameter | None:
        """The handle whose error handler is told of a failure, unless it has ``file_errors``."""
        # A call that names no object reports to the handler that it is given for a new one.
        kinds = ("win", "comm", "session", "file", "errhandler")
        handles = [p for kind in kinds for p in self.of_kind(kind) if p.is_input]
        return next((p for p in handles if not (p.kind.name == "errhandler" and p.is_output)), None)

    @property
    def request(self) -> Parameter | None:
        """The request that the call makes."""
        return next((p for p in self.of_kind("request") if not p.is_input), None)


@dataclass(frozen=True)
class Constant:
    name: str
    category: str
    c_type: str
    value: int
    holds: str | None = None
    """What the one value of a predefined datatype is, such as "real"."""


@dataclass(frozen=True)
class Api:
    functions: tuple[Function, ...]
    callbacks: tuple[Function, ...]
    constants: tuple[Constant, ...]
