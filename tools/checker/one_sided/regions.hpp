#pragma once

#include "base/function_ref.hpp"
#include "tools/checker/process.hpp"

namespace transom::checker {

struct Window;

/// Window memory in this process's address space.
struct Region {
  Run bytes;
  Window *window;
  /// The window's rank that owns it, and where it starts in that rank's address space.
  int rank;
  std::uint64_t address_at_owner;
  Call exposer;
};

inline constinit Hull hull_of_regions;
/// Of those that the program has allocated itself.
inline constinit Hull hull_of_lent_regions;

void add_region(const Region &region);
void remove_region(const Window &window, std::uint64_t first);
void remove_regions(const Window &window);

/// Of the regions that overlap, one whose window is locked comes first. Null if there is none.
const Region *find_region(Run bytes);

/// Around bytes that are in no region: some more that are in none either.
Run gap_around(Run bytes);
void for_each_own_region(const Window &window, FunctionRef<void(const Region &)> visit);

/// Reports the program's own window memory among bytes that it frees.
void check_freed_regions(Run bytes, FunctionRef<Finding::Step()> freer);
/// Reports window memory on the stack whose function has returned.
void check_stack_regions(const Window &window, std::uint64_t frame, Call freer);

}  // namespace transom::checker
