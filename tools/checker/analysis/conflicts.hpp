#pragma once

#include <cstdint>
#include <string>

#include "tools/checker/analysis/access.hpp"

// Which accesses conflict, and the words for it.
namespace transom::checker {

enum class Conflict { none, data, datatypes, alignment, operations, same_op, no_put, no_check };

struct Party {
  const Source *source;
  int rank;
  std::uint64_t window;
  Locks locks;
};

/// For two accesses that are concurrent and overlap. Their runs start `distance` bytes apart.
Conflict conflict_between(const Party &one, const Party &other, std::uint64_t distance);

struct Race {
  Conflict conflict;
  Party first;
  Party second;
  /// The first was issued before the second, and only its completion is missing.
  bool is_issued_in_order;
  bool is_one_lane;
  /// Such as "window 'grid'", and "bytes 0 to 3".
  std::string window;
  std::string bytes;
  int owner;
};

void report_race(const Race &race);

}  // namespace transom::checker
