#pragma once

#include <array>
#include <vector>

#include "tools/checker/analysis/access.hpp"
#include "tools/checker/one_sided/merging.hpp"
#include "tools/checker/process.hpp"
#include "tools/facts.hpp"

namespace transom::checker {

struct Window;

/// The arguments of a one-sided call.
struct Transfer {
  Call call;
  tools::Effect effect;
  tools::TargetItems target;
  tools::Items origin;
  tools::Items result;
  const void *compared;
};

/// All that follows from a transfer's call site, counts and types. A loop makes it once.
struct Plan {
  struct Key {
    Site site;
    MPI_Op op;
    MPI_Count target_count, origin_count, result_count;
    MPI_Datatype target_type, origin_type, result_type;
    Function function;

    [[gnu::always_inline]] bool operator==(const Key &) const = default;
  };

  /// The source is null if the transfer has no such buffer, or no data.
  struct Side {
    const Source *source = nullptr;
    Shape shape;
  };

  Key key{};
  Kind kind = Kind::put;
  Side target, origin, result;
  /// Its result is received elsewhere, so that the program's buffer can hold poison meanwhile.
  bool is_staged = false;
  /// Reported when a call has succeeded.
  std::vector<Finding> faults;
  Mergers mergers;
};

[[gnu::always_inline]] inline Plan::Key key_of(const Transfer &transfer) {
  return {transfer.call.site,       transfer.target.op,       transfer.target.count,
          transfer.origin.count,    transfer.result.count,    transfer.target.datatype,
          transfer.origin.datatype, transfer.result.datatype, transfer.call.function};
}

class PlanCache {
 public:
  /// Empty if the arguments are invalid, or too large to check.
  [[gnu::always_inline]] const Shared<Plan> &get(const Window &window, const Transfer &transfer) {
    const Plan::Key key = key_of(transfer);
    const std::uint64_t hash = static_cast<std::uint64_t>(key.site) + 31 * key.target_count +
                               reinterpret_cast<std::uintptr_t>(key.target_type);
    Shared<Plan> *set = &plans_[(hash * 0x9e3779b97f4a7c15 >> (64 - set_bits)) * 2];
    if (set[0] && set[0]->key == key) [[likely]]
      return set[0];
    return replace(set, window, transfer, key);
  }

 private:
  /// Each set has two entries.
  static constexpr int set_bits = 6;

  static const Shared<Plan> &replace(Shared<Plan> *set, const Window &window,
                                     const Transfer &transfer, Plan::Key key);

  std::array<Shared<Plan>, 2 << set_bits> plans_;
};

}  // namespace transom::checker
