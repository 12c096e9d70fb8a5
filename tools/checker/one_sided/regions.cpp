#include "tools/checker/one_sided/regions.hpp"

#include "base/text.hpp"
#include "tools/checker/analysis/interval_index.hpp"
#include "tools/checker/one_sided/windows.hpp"

namespace transom::checker {
namespace {

struct Regions {
  std::map<std::pair<const Window *, std::uint64_t>, Region> all;
  IntervalIndex<Region> index;
  std::size_t removals = 0;
};
Lasting<Regions> regions;

bool is_lent(const Region &region) {
  const int flavor = region.window->flavor;
  return region.rank == region.window->rank &&
         (flavor == MPI_WIN_FLAVOR_CREATE || flavor == MPI_WIN_FLAVOR_DYNAMIC);
}

/// The hulls shrink once as many regions have gone as are left, so each removal costs little.
void count_removal() {
  if (++regions->removals < regions->all.size()) return;
  regions->removals = 0;
  Run whole{UINT64_MAX, 0};
  Run lent = whole;
  for (const auto &[key, region] : regions->all) {
    for (Run *hull : {&whole, is_lent(region) ? &lent : &whole})
      *hull = {std::min(hull->first, region.bytes.first), std::max(hull->end, region.bytes.end)};
  }
  hull_of_regions.set(whole);
  hull_of_lent_regions.set(lent);
}

void report_freed(const Region &region, const Finding::Step &freer) {
  const bool is_attached = region.window->flavor == MPI_WIN_FLAVOR_DYNAMIC;
  report({"memory freed before its window",
          text("on ", region.window->description),
          {region.exposer.step(" exposed it"), freer},
          text("Missing: ", is_attached ? "MPI_Win_detach or " : "",
               "MPI_Win_free, while the memory still exists.")});
}

}  // namespace

void add_region(const Region &region) {
  if (region.bytes.length() == 0) return;
  const auto [entry, is_new] =
      regions->all.try_emplace({region.window, region.bytes.first}, region);
  if (!is_new) return;
  regions->index.insert(region.bytes, &entry->second);
  hull_of_regions.include(region.bytes);
  hull_of_all.include(region.bytes);
  // That ends the trails of loads and stores, which may have taken it for a gap.
  own_strand().advance();
  if (is_lent(region)) hull_of_lent_regions.include(region.bytes);
}

void remove_region(const Window &window, std::uint64_t first) {
  const auto found = regions->all.find({&window, first});
  if (found == regions->all.end()) return;
  regions->index.erase(found->second.bytes, &found->second);
  regions->all.erase(found);
  own_strand().advance();
  count_removal();
}

void remove_regions(const Window &window) {
  for (auto next = regions->all.lower_bound({&window, 0});
       next != regions->all.end() && next->first.first == &window;) {
    remove_region(window, next++->first.second);
  }
}

const Region *find_region(Run bytes) {
  const Region *found = nullptr;
  regions->index.for_each_overlap(bytes, [&](const Region &region) {
    if (found == nullptr || region.window->targets[region.rank].lock) found = &region;
  });
  return found;
}

Run gap_around(Run bytes) {
  constexpr std::uint64_t reach = 1 << 20;
  Run gap{bytes.first - std::min(bytes.first, reach), bytes.end + reach};
  regions->index.for_each_overlap(
      Run(gap), [&](const Region &region) { gap = shrink_to_avoid(gap, bytes, region.bytes); });
  return gap;
}

void for_each_own_region(const Window &window, FunctionRef<void(const Region &)> visit) {
  for (auto entry = regions->all.lower_bound({&window, 0});
       entry != regions->all.end() && entry->first.first == &window; ++entry) {
    if (entry->second.rank == window.rank) visit(entry->second);
  }
}

void check_freed_regions(Run bytes, FunctionRef<Finding::Step()> freer) {
  regions->index.for_each_overlap(bytes, [&](const Region &region) {
    if (is_lent(region)) report_freed(region, freer());
  });
}

void check_stack_regions(const Window &window, std::uint64_t frame, Call freer) {
  // Another thread's stack is further away than this.
  constexpr std::uint64_t deepest_return = 64 << 10;
  if (frame <= window.creator_frame || frame - window.creator_frame > deepest_return) return;
  regions->index.for_each_overlap({window.creator_frame, frame}, [&](const Region &region) {
    if (region.window == &window && is_lent(region))
      report_freed(region, freer.step(" came after the function that holds it had returned"));
  });
}

}  // namespace transom::checker
