#include "tools/checker/one_sided/plans.hpp"

#include "base/text.hpp"
#include "tools/checker/one_sided/datatypes.hpp"
#include "tools/checker/one_sided/windows.hpp"
#include "tools/checker/outbox.hpp"

namespace transom::checker {
namespace {

using tools::Effect;

/// A staged result takes as much memory as its datatype spans.
constexpr std::uint64_t most_staged_bytes = 64 << 20;
constexpr std::uint64_t most_staged_gaps = 32 << 10;

const char *name_of_op(MPI_Op op) {
  const std::pair<MPI_Op, const char *> names[] = {
      {MPI_SUM, "MPI_SUM"},     {MPI_MIN, "MPI_MIN"},        {MPI_MAX, "MPI_MAX"},
      {MPI_PROD, "MPI_PROD"},   {MPI_BAND, "MPI_BAND"},      {MPI_BOR, "MPI_BOR"},
      {MPI_BXOR, "MPI_BXOR"},   {MPI_LAND, "MPI_LAND"},      {MPI_LOR, "MPI_LOR"},
      {MPI_LXOR, "MPI_LXOR"},   {MPI_MINLOC, "MPI_MINLOC"},  {MPI_MAXLOC, "MPI_MAXLOC"},
      {MPI_NO_OP, "MPI_NO_OP"}, {MPI_REPLACE, "MPI_REPLACE"}};
  for (const auto &[handle, name] : names) {
    if (handle == op) return name;
  }
  return "an operation";
}

Kind kind_of(const Transfer &transfer) {
  switch (transfer.effect) {
    case Effect::put:
      return Kind::put;
    case Effect::get:
      return Kind::get;
    case Effect::compare_and_swap:
      return Kind::compare_and_swap;
    default:
      return transfer.target.op == MPI_NO_OP ? Kind::atomic_read : Kind::update;
  }
}

/// One of a transfer's three lots of data.
struct Data {
  Data(MPI_Count count, MPI_Datatype datatype) : datatype(datatype) {
    if (count > 0) facts = facts_of(datatype);
    is_valid = count == 0 || (facts && !__builtin_mul_overflow(count, facts->size, &bytes));
  }

  MPI_Datatype datatype;
  Shared<const DatatypeFacts> facts;
  MPI_Count bytes = 0;
  bool is_valid;
};

class Planner {
 public:
  Planner(const Window &window, const Transfer &transfer, Plan &plan)
      : window_(window), transfer_(transfer), plan_(plan) {}

  bool plan() {
    plan_.kind = kind_of(transfer_);
    const bool sends = plan_.kind != Kind::get && plan_.kind != Kind::atomic_read;
    const bool fetches = transfer_.effect != Effect::put && transfer_.effect != Effect::accumulate;
    const Data target(transfer_.target.count, transfer_.target.datatype);
    const Data origin(sends ? transfer_.origin.count : 0, transfer_.origin.datatype);
    const Data result(transfer_.result.count, transfer_.result.datatype);
    if (!target.is_valid || !origin.is_valid || !result.is_valid) return false;

    // As in a message, the receiving side may have room for more.
    const MPI_Count sent = std::min(origin.bytes, target.bytes);
    const MPI_Count fetched = fetches ? std::min(result.bytes, target.bytes) : 0;
    compare_types("origin", origin, target, sent);
    compare_types(sends ? "result" : "origin", result, target, fetched);
    if (!lay_out(plan_.target, target, std::max(sent, fetched), target_source(target)) ||
        !lay_out(plan_.origin, origin, sent, buffer_source(Kind::buffer_read)) ||
        !lay_out(plan_.result, result, fetched, buffer_source(Kind::buffer_write))) {
      return false;
    }
    const std::uint64_t span = plan_.result.shape.hull.length();
    plan_.is_staged = fetched > 0 && span <= most_staged_bytes &&
                      span - fetched <= std::max<std::uint64_t>(most_staged_gaps, 4 * fetched);
    return true;
  }

 private:
  const Source &target_source(const Data &target) const {
    Source::Traits traits{plan_.kind};
    std::string action = transfer_.call.name();
    if (is_atomic(plan_.kind) && target.facts) {
      traits.is_same_op = window_.hints.is_same_op;
      traits.is_unordered = window_.hints.is_unordered;
      traits.op = static_cast<std::uint16_t>(reinterpret_cast<std::uintptr_t>(transfer_.target.op));
      if (MPI_Datatype basic = target.facts->basic(); basic != MPI_DATATYPE_NULL) {
        traits.datatype = static_cast<std::uint16_t>(reinterpret_cast<std::uintptr_t>(basic));
        MPI_Count lower_bound = 0;
        MPI_Count extent = 0;
        PMPI_Type_get_extent_c(basic, &lower_bound, &extent);
        // The runs of a pair with padding do not all start at an element.
        if (extent == facts_of(basic)->size) traits.unit = static_cast<std::uint8_t>(extent);
        action += plan_.kind == Kind::compare_and_swap
                      ? text(" (on ", name_of(basic), ')')
                      : text(" (", name_of_op(transfer_.target.op), " on ", name_of(basic), ')');
      }
    }
    return source_of(transfer_.call.site, traits, action);
  }

  const Source &buffer_source(Kind kind) const {
    return source_of(transfer_.call.site, {kind}, text(transfer_.call.name(), ", in its buffer,"));
  }

  bool lay_out(Plan::Side &side, const Data &data, MPI_Count bytes, const Source &source) {
    if (bytes == 0) return true;
    const std::optional<DataShape> found = shape_of(data.datatype, bytes);
    if (!found) return false;
    side = {&source, found->shape};
    if (found->names_bytes_twice && is_write(source.traits.kind)) {
      add_fault("datatype with overlapping entries",
                "A datatype that is written to must name each byte once.");
    }
    return true;
  }

  void compare_types(const char *role, const Data &local, const Data &target, MPI_Count bytes) {
    if (bytes == 0 || local.datatype == target.datatype) return;
    if (const auto mismatch = find_mismatch(*local.facts, *target.facts, bytes)) {
      add_fault("datatypes that do not match",
                text("The ", role, " has ", name_of(mismatch->first), " where the target has ",
                     name_of(mismatch->second), ". They must match as in a message."));
    }
  }

  void add_fault(std::string kind, std::string advice) {
    plan_.faults.push_back({std::move(kind),
                            text("on ", window_.description),
                            {transfer_.call.step("")},
                            std::move(advice)});
  }

  const Window &window_;
  const Transfer &transfer_;
  Plan &plan_;
};

Shared<Plan> make_plan(const Window &window, const Transfer &transfer, const Plan::Key &key) {
  auto plan = Shared<Plan>::make({});
  plan->key = key;
  return Planner(window, transfer, *plan).plan() ? plan : Shared<Plan>();
}

}  // namespace

const Shared<Plan> &PlanCache::replace(Shared<Plan> *set, const Window &window,
                                       const Transfer &transfer, Plan::Key key) {
  if (set[1] && set[1]->key == key) return set[1];
  set[1] = std::exchange(set[0], make_plan(window, transfer, key));
  return set[0];
}

}  // namespace transom::checker
