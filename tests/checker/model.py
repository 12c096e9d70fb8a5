"""Random programs, and a model of MPI's rules that says whether they race.

A program is a list of steps in an order in which they could run, and a step is a list of lines for
interpreter.c. The model has no clocks: each rank has the set of accesses that it knows are over.
"""

from collections import namedtuple
from dataclasses import dataclass

RANKS = range(3)
CELLS = range(2)
TRANSFERS = ("put", "get", "add")

Line = namedtuple("Line", "rank verb peer cell number", defaults=(0, 0, 0))


@dataclass
class Step:
    lines: list
    weaker: list | None = None
    """What takes its place when its synchronisation is removed. None if that cannot be done."""


def everyone(verb, *arguments):
    return [Line(rank, verb, *arguments) for rank in RANKS]


class Model:
    def __init__(self, steps, sees_memory=True):
        self.sees_memory = sees_memory
        self.accesses, self.races = [], []
        self.known = {rank: set() for rank in RANKS}
        self.open, self.lent, self.locks = [], [], {}
        for step in steps:
            before = {rank: set(known) for rank, known in self.known.items()}
            for line in step.lines:
                self.run(line, before)

    def access(self, line):
        lock = self.locks.get((line.rank, line.peer))
        for other, its_lock in self.accesses:
            is_apart = other.rank != line.rank and None not in (lock, its_lock) and lock + its_lock
            verbs = {line.verb, other.verb}
            conflicts = not (
                verbs <= {"get", "load"} or verbs <= {"load", "store"} or verbs == {"add"}
            )
            is_same_place = (other.peer, other.cell) == (line.peer, line.cell)
            if is_same_place and conflicts and not is_apart and other not in self.known[line.rank]:
                self.races.append((other, line))
        self.accesses.append((line, lock))

    def complete(self, rank, peers, verbs=TRANSFERS):
        self.lent = [a for a in self.lent if a.rank != rank or a.peer not in peers]
        done = {a for a in self.open if a.rank == rank and a.peer in peers and a.verb in verbs}
        self.open = [access for access in self.open if access not in done]
        self.known[rank] |= done

    def run(self, line, before):
        rank, verb, peer = line[:3]
        known = self.known[rank]
        sources = {"barrier": RANKS, "fence": RANKS, "broadcast": [peer], "scan": range(rank)}
        sources["reduce"] = RANKS if rank == peer else []
        sources |= {"receive": [peer], "start": [peer], "await": [line.cell]}
        known.update(*(before[source] for source in sources.get(verb, [])))
        match verb:
            case "put" | "get" | "add":
                self.access(line)
                self.open.append(line)
                self.lent.append(line)
            case "load" | "store" if self.sees_memory:
                self.access(line)
                known.add(line)
            case "reuse":
                self.races += [(lent, line) for lent in self.lent if lent.number == line.number]
            case "flush" | "unlock":
                self.complete(rank, [peer])
                self.locks.pop((rank, peer), None)
            case "unlock_all":
                self.complete(rank, RANKS)
            case "flush_local" | "complete" | "raise":
                self.complete(rank, [peer], ["get"])
            case "await":
                self.complete(rank, [peer])
            case "lock":
                self.locks[rank, peer] = line.number
            case "fence":
                known.update(access for access, _ in self.accesses if access.verb in TRANSFERS)
                self.open, self.lent = [], []
            case "wait":
                origins = [origin for origin in RANKS if peer >> origin & 1]
                known.update(self.open, *(self.known[origin] for origin in origins))
                self.open = []


class Maker:
    """Adds random accesses, each after the synchronisation that makes it correct."""

    def __init__(self, random, signals_through_memory):
        self.random = random
        self.signals_through_memory = signals_through_memory
        self.steps, self.numbers = [], iter(range(1000))
        phases = [self.under_lock_all, self.between_fences, self.under_locks, self.with_posts]
        for _ in range(2):
            random.choice(phases)()
            self.steps.append(Step(everyone("barrier")))

    def access(self, rank, verbs, peer=None):
        verb = self.random.choice(verbs)
        if verb in ("load", "store"):
            peer = rank
        elif peer is None:
            peer = self.random.choice(RANKS)
        return Line(rank, verb, peer, self.random.choice(CELLS), next(self.numbers))

    def order(self, first, second, may_signal=False):
        """Steps after which the second rank knows all that the first does."""
        third = next(rank for rank in RANKS if rank not in (first, second))
        ways = [
            [[Line(first, "send", second), Line(second, "receive", first)]],
            [
                [Line(first, "send", third), Line(third, "receive", first)],
                everyone("broadcast", third),
            ],
            [everyone("barrier")],
            [everyone("reduce", second)],
            [everyone("scan" if first < second else "barrier")],
        ]
        if may_signal and self.signals_through_memory:
            flag = next(self.numbers)
            signal = [
                Line(first, "raise", third, 0, flag),
                Line(second, "await", third, first, flag),
            ]
            ways += [[signal]] * len(ways)
        return [Step(lines, []) for lines in self.random.choice(ways)] if first != second else []

    def add(self, step, repair):
        """Tries the step after each repair of its first race, and gives up after a few."""
        steps = list(self.steps)
        for _ in range(5):
            races = Model([*steps, step]).races
            if not races:
                self.steps = [*steps, step]
                return
            steps += repair(*races[0])

    def under_lock_all(self):
        def repair(earlier, later):
            is_local = earlier.verb == "get" or later.verb == "reuse"
            flush = Line(earlier.rank, "flush_local" if is_local else "flush", earlier.peer)
            weaker = [] if is_local else [flush._replace(verb="flush_local")]
            flushes = [Step([flush], weaker)] if earlier.verb in TRANSFERS else []
            return flushes + self.order(earlier.rank, later.rank, may_signal=True)

        self.steps.append(Step(everyone("lock_all")))
        self.add_accesses(repair)
        self.steps.append(Step(everyone("unlock_all")))

    def between_fences(self):
        self.steps.append(Step(everyone("fence")))
        self.add_accesses(lambda *_: [Step(everyone("fence"), everyone("barrier"))])
        self.steps.append(Step(everyone("fence", 0, 0, 1)))

    def add_accesses(self, repair):
        for _ in range(12):
            line = self.access(self.random.choice(RANKS), (*TRANSFERS, "load", "store"))
            self.add(Step([line]), repair)
            if line.verb in TRANSFERS and self.random.random() < 0.15:
                self.add(Step([line._replace(verb="reuse")]), repair)

    def under_locks(self):
        # A read under a lock may order its rank after the writers that happened to come first.
        verbs = TRANSFERS if self.signals_through_memory else ("put", "add")
        for _ in range(8):
            rank, peer = self.random.sample(RANKS, 2)
            rest = [self.access(rank, verbs, peer), Line(rank, "unlock", peer)]
            shared, exclusive = ([Line(rank, "lock", peer, 0, mode), *rest] for mode in (0, 1))
            step = self.random.choice([Step(shared), Step(exclusive, shared)])
            self.add(step, lambda earlier, later: self.order(earlier.rank, later.rank))

    def with_posts(self):
        for _ in range(6):
            target, *others = self.random.sample(RANKS, 3)
            origins = others[: self.random.randint(1, 2)]
            members = sum(1 << origin for origin in origins)
            lines = [self.access(target, ("load", "store")), Line(target, "post", members)]
            self.steps.append(Step(lines[:1]))
            for origin in origins:
                access = self.access(origin, TRANSFERS, target)
                lines += [Line(origin, "start", target), access, Line(origin, "complete", target)]
            late = [self.access(target, ("load", "store"))]
            wait = [Line(target, "wait", members)]
            self.add(Step(lines[1:] + wait + late, lines[1:] + late + wait), lambda *_: [])


def without_one_synchronisation(random, steps):
    places = [at for at, step in enumerate(steps) if step.weaker is not None]
    at = random.choice(places) if places else None
    return [Step(step.weaker) if index == at else step for index, step in enumerate(steps)]


def as_text(steps):
    return "".join(" ".join(map(str, line)) + "\n" for step in steps for line in step.lines)
