"""The description's rules for a buffer, as C++ expressions over ``bindings/support``."""

from collections.abc import Callable
from dataclasses import dataclass

from .model import Blocks, Buffer, Function, InPlace, Layout, Parameter, Ranks

Value = Callable[[Parameter], str]
"""Gives the C++ expression for an argument as C would receive it."""

_COUNTERS = {
    Blocks.PEERS: "peer_count",
    Blocks.MEMBERS: "member_count",
    Blocks.SOURCES: "source_count",
    Blocks.DESTINATIONS: "destination_count",
}


@dataclass(frozen=True)
class _Rules:
    function: Function
    buffer: Buffer
    value: Value

    def of(self, parameter: Parameter | None) -> str:
        """The description makes sure that a buffer has the parameters that its rules need."""
        assert parameter, f"{self.function.name}: {self.buffer.name}"
        return self.value(parameter)

    def asked(self, query: str) -> str:
        return f"support::{query}({self.of(self.function.communicator)})"

    def is_root(self) -> str:
        comm, root = self.of(self.function.communicator), self.of(self.function.root)
        return f"support::is_root({comm}, {root})"

    def other_is_in_place(self) -> str:
        others = [b for b in self.function.buffers if b.in_place is not InPlace.NEVER]
        return f"{self.of(others[0].parameter)} == MPI_IN_PLACE" if others else "false"

    def conditions(self) -> list[str]:
        buffer, found = self.buffer, []
        if buffer.at is Ranks.ROOT:
            found.append(self.is_root())
        elif buffer.at is Ranks.LEAVES:
            found.append(f"support::is_leaf({self.of(self.function.root)})")
        elif buffer.at is Ranks.PARTICIPANTS:
            found.append(f"{self.of(self.function.root)} != MPI_PROC_NULL")
        elif buffer.at is Ranks.AFTER_FIRST:
            found.append(f"({self.other_is_in_place()} || {self.asked('own_rank')} != 0)")
        if buffer.is_ignored_by_no_op:
            found.append(f"{self.of(self.function.of_kind('op')[0])} != MPI_NO_OP")
        target = self.function.target
        if peers := [rank for rank in (buffer.to, buffer.source, target and target.rank) if rank]:
            found.append(f"({' || '.join(f'{self.of(rank)} != MPI_PROC_NULL' for rank in peers)})")
        return found

    def number(self, rule: Blocks) -> str:
        if rule is Blocks.PARTITIONS:
            return self.of(self.function.partitions)
        return self.asked(_COUNTERS[rule]) if rule in _COUNTERS else "1"

    def items(self, rule: Blocks) -> str:
        count = self.of(self.buffer.count) if self.buffer.count else "1"
        if rule is Blocks.OWN:
            return f"support::own_count({count}, {self.of(self.function.communicator)})"
        return count if rule is Blocks.ONE else f"support::total({count}, {self.number(rule)})"

    def by_rule(self, expression: Callable[[Blocks], str]) -> str:
        usual, special = expression(self.buffer.blocks), self.buffer.in_place_blocks
        if special is None:
            return usual
        return f"({self.other_is_in_place()} ? {expression(special)} : {usual})"


def _only_if(conditions: list[str], expression: str, otherwise: str) -> str:
    return f"({' && '.join(conditions)} ? {expression} : {otherwise})" if conditions else expression


def matters(function: Function, buffer: Buffer, value: Value) -> str:
    """Whether the call touches the buffer at this rank, if it is not MPI_IN_PLACE."""
    return " && ".join(_Rules(function, buffer, value).conditions()) or "true"


def blocks(function: Function, buffer: Buffer, value: Value) -> str:
    """How many blocks it holds, and 0 where it does not matter. It reads no count or datatype."""
    rules = _Rules(function, buffer, value)
    return _only_if(rules.conditions(), rules.by_rule(rules.number), "0")


def array_length(function: Function, buffer: Buffer, value: Value) -> str:
    """How many entries the call reads of its counts, displacements and datatypes."""
    rules = _Rules(function, buffer, value)
    if buffer.layout is Layout.PACKED:
        return rules.asked("member_count")
    in_use = [f"{rules.of(buffer.parameter)} != MPI_IN_PLACE"]
    conditions = rules.conditions() + ([] if buffer.in_place is InPlace.NEVER else in_use)
    return _only_if(conditions, rules.number(buffer.blocks), "0")


def is_written(function: Function, buffer: Buffer, value: Value) -> str:
    if buffer.is_read_only_at_root:
        return f"!{_Rules(function, buffer, value).is_root()}"
    return str(buffer.is_written).lower()


def may_be_in_place(function: Function, buffer: Buffer, value: Value) -> str:
    if buffer.in_place is InPlace.NEVER:
        return "false"
    rules = _Rules(function, buffer, value)
    at_root = [rules.is_root()] if buffer.in_place is InPlace.ROOT else []
    return " && ".join([rules.asked("is_intra"), *at_root])


def span(function: Function, buffer: Buffer, value: Value) -> str:
    """The ``support::Span`` that the call touches: empty where the buffer is ignored."""
    rules = _Rules(function, buffer, value)
    shape = ", ".join(map(value, buffer.shape))
    if buffer.layout is Layout.ADDRESS:
        return "support::Span{}"
    if buffer.layout is Layout.BYTES:
        return f"support::span_of_bytes({shape})"
    if buffer.layout is Layout.VECTOR:
        return f"support::span_of({shape}, {array_length(function, buffer, value)})"
    conditions = rules.conditions()
    if buffer.in_place is not InPlace.NEVER:
        conditions.append(f"{value(buffer.parameter)} != MPI_IN_PLACE")
    whole = f"support::span_of({rules.by_rule(rules.items)}, {rules.of(buffer.datatype)})"
    return _only_if(conditions, whole, "support::Span{}")
