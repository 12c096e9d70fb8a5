#include "tools/checker/analysis/conflicts.hpp"

#include "base/text.hpp"
#include "tools/checker/findings.hpp"

namespace transom::checker {
namespace {

Kind kind_of(const Party &party) { return party.source->traits.kind; }
bool is_programs_own(Kind kind) { return kind == Kind::load || kind == Kind::store; }

Conflict conflict_of_atomics(const Party &one, const Party &other, std::uint64_t distance) {
  const Source::Traits &a = one.source->traits;
  const Source::Traits &b = other.source->traits;
  if (a.datatype != b.datatype && a.datatype != 0 && b.datatype != 0) return Conflict::datatypes;
  if (a.unit == b.unit && distance % a.unit != 0) return Conflict::alignment;
  const bool is_ordered = one.rank == other.rank && !a.is_unordered;
  // Queue locks mix compare-and-swap with other operations, and it has no MPI_Op to differ in.
  if (a.op == b.op || is_ordered || a.kind == Kind::compare_and_swap ||
      b.kind == Kind::compare_and_swap) {
    return Conflict::none;
  }
  if (a.kind == Kind::update && b.kind == Kind::update) return Conflict::operations;
  return a.is_same_op || b.is_same_op ? Conflict::same_op : Conflict::none;
}

const char *verb_of(Kind kind) {
  if (is_lock(kind) || kind == Kind::no_put) return "";
  if (is_atomic(kind)) return is_write(kind) ? " updates them" : " reads them";
  return is_write(kind) ? " writes them" : " reads them";
}

const char *completions_of(Kind kind) {
  if (kind == Kind::put || kind == Kind::update) {
    return "MPI_Win_flush, MPI_Win_unlock or MPI_Win_fence, or MPI_Win_wait at the target";
  }
  return "MPI_Win_flush_local, MPI_Wait, or the end of its epoch";
}

std::string missing_order(const Race &race) {
  const int first = race.first.rank;
  const int second = race.second.rank;
  if (race.is_issued_in_order) {
    return text("the first access is not complete when the second begins. Rank ", first, " needs ",
                completions_of(kind_of(race.first)),
                race.is_one_lane ? ", between the two." : ", before it synchronises.");
  }
  if (first == second) {
    return "nothing orders the two threads. They need a barrier, a lock or a join between the "
           "completion of one access and the other.";
  }
  return text("nothing orders rank ", first, " and rank ", second,
              ". They need a fence between the accesses, or an exclusive lock around them, or a "
              "barrier, message or notification after one is complete.");
}

struct Wording {
  const char *kind;
  /// What the program can do apart from synchronising.
  const char *other_remedy;
};

Wording wording_of(Conflict conflict) {
  switch (conflict) {
    case Conflict::datatypes:
      return {"accumulates of different datatypes", " Or use one datatype."};
    case Conflict::alignment:
      return {"accumulates whose elements partly overlap", " Or line up their displacements."};
    case Conflict::operations:
      return {"accumulates of different operations", " Or use one operation, and MPI_NO_OP."};
    case Conflict::same_op:
      return {"false hint accumulate_ops=same_op", " Or drop the hint."};
    case Conflict::no_put:
      return {"false assertion MPI_MODE_NOPUT", ""};
    case Conflict::no_check:
      return {"false assertion MPI_MODE_NOCHECK", " Or drop the assertion."};
    default:
      return {"race", ""};
  }
}

}  // namespace

Conflict conflict_between(const Party &one, const Party &other, std::uint64_t distance) {
  const Kind a = kind_of(one);
  const Kind b = kind_of(other);
  const bool is_kept_apart = one.rank != other.rank && one.locks.exclude(other.locks);
  if (is_lock(a) || is_lock(b)) {
    const bool is_unchecked = a == Kind::unchecked_lock || b == Kind::unchecked_lock;
    return is_unchecked && is_kept_apart ? Conflict::no_check : Conflict::none;
  }
  if (a == Kind::no_put || b == Kind::no_put) {
    const bool is_broken = one.window == other.window && (is_remote_write(a) || is_remote_write(b));
    return is_broken ? Conflict::no_put : Conflict::none;
  }
  if (is_kept_apart || !(is_write(a) || is_write(b)) || (is_programs_own(a) && is_programs_own(b)))
    return Conflict::none;
  return is_atomic(a) && is_atomic(b) ? conflict_of_atomics(one, other, distance) : Conflict::data;
}

void report_race(const Race &race) {
  const Wording wording = wording_of(race.conflict);
  Finding finding{wording.kind, text("on ", race.window, ", ",
                                     race.conflict == Conflict::no_check ? "the lock" : race.bytes,
                                     " of rank ", race.owner)};
  for (const Party &party : {race.first, race.second}) {
    finding.steps.push_back(
        {party.rank, party.source->action + verb_of(kind_of(party)), party.source->location});
  }
  finding.advice = race.conflict == Conflict::no_put
                       ? "The assertion promises that nothing is put or accumulated here until "
                         "the epoch ends. Drop it."
                       : text("Missing: ", missing_order(race), wording.other_remedy);
  report(finding);
}

}  // namespace transom::checker
