#include "rma/adoption/pages.hpp"

#include <sys/mman.h>
#include <sys/resource.h>

#include <algorithm>
#include <atomic>
#include <map>

#include "base/counters.hpp"
#include "base/error.hpp"
#include "base/threads.hpp"
#include "base/waiting.hpp"
#include "memory/host_file.hpp"
#include "rma/adoption/eligibility.hpp"
#include "rma/adoption/swap.hpp"

namespace transom::rma::adoption {
namespace {

namespace host_file = memory::host_file;

// In nanoseconds: the system calls of one adoption and its undoing, the kernel's walk for each KiB
// that the process holds, and two copies with their page faults for each KiB adopted.
constexpr std::int64_t fixed_cost = 250'000;
constexpr std::int64_t survey_cost_per_kib = 4;
constexpr std::int64_t copy_cost_per_kib = 1200;

// A process that once had very many mappings may have few by the next time.
constexpr std::int64_t most_remembered_survey_cost = 2'000'000;

// How long to wait for other threads to fall asleep. Giving pages back cannot be put off.
constexpr Nanoseconds patience_to_adopt{0};
constexpr Nanoseconds patience_to_give_back = std::chrono::milliseconds(250);

constexpr const char *no_exclusion =
    "other threads are not idle, and this process may not use userfaultfd to hold their stores "
    "back";

struct Run {
  std::uint64_t end;
  int uses;
  Traits traits;
};

struct Ledger {
  /// Adopted pages, by their first address.
  std::map<std::uint64_t, Run> runs;
  std::vector<Pages> pins;
  std::atomic<bool> has_pins{false};
  std::int64_t measured_survey_cost = 0;
  std::int64_t survey_cost = 0;
  bool is_forking = false;
  /// Some memory still maps the file privately, and would see what a later adoption puts there.
  bool has_private_view = false;
};

Ledger &ledger() {
  static auto *instance = new Ledger;
  return *instance;
}

Pages overlap(Pages one, Pages other) {
  const std::uint64_t first = std::max(one.first, other.first);
  return {first, std::max(first, std::min(one.end, other.end))};
}

/// Returns the first run that starts at the address or after it.
auto cut_runs_at(std::uint64_t address) {
  auto &runs = ledger().runs;
  const auto after = runs.lower_bound(address);
  if (after == runs.begin() || std::prev(after)->second.end <= address) return after;
  Run &before = std::prev(after)->second;
  const auto rest = runs.emplace_hint(after, address, before);
  before.end = address;
  return rest;
}

/// Counts one use, making runs where there are none. Fresh pages bring their traits.
void add_use(Pages pages, const Traits *traits) {
  auto &runs = ledger().runs;
  cut_runs_at(pages.end);
  auto run = cut_runs_at(pages.first);
  for (std::uint64_t at = pages.first; at < pages.end; at = (run++)->second.end) {
    if (run == runs.end() || run->first > at) {
      const std::uint64_t end = run == runs.end() ? pages.end : std::min(pages.end, run->first);
      run = runs.emplace_hint(run, at, Run{end, 0, {}});
    }
    ++run->second.uses;
    if (traits != nullptr) run->second.traits = *traits;
  }
}

/// Goes by the kernel's list, since a program may have unmapped or moved the pages by now.
void restore(Pages pages, Traits traits, const std::vector<Area> &areas) {
  const Pages in_file{host_file::adopted_offset_of(pages.first),
                      host_file::adopted_offset_of(pages.end)};
  for (const Area &area : areas) {
    if (!area.is_host_file || !area.is_shared) continue;
    const Pages part = overlap(in_file, {area.offset, area.offset + area.pages.size()});
    if (part.size() == 0) continue;
    const std::uint64_t first = area.pages.first + (part.first - area.offset);
    const Pages shared{first, first + part.size()};
    const Exclusion exclusion(shared, patience_to_give_back);
    if (!make_private(shared, part.first, area.protection, traits, exclusion)) {
      ledger().has_private_view = true;
    }
  }
  host_file::discard(in_file.first, in_file.size());
}

bool is_ours(const Area &area) {
  return area.is_host_file && area.is_shared &&
         area.offset == host_file::adopted_offset_of(area.pages.first);
}

Traits traits_of(const Area &area) {
  return {area.has_flag("gd"), area.has_flag("hg")   ? MADV_HUGEPAGE
                               : area.has_flag("nh") ? MADV_NOHUGEPAGE
                                                     : 0};
}

std::int64_t processor_time() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return now.tv_sec * std::nano::den + now.tv_nsec;
}

/// The parts of the areas that make up the pages, or a refusal.
const char *survey(Pages pages, std::vector<Area> &parts) {
  const std::int64_t start = processor_time();
  const std::vector<Area> areas = read_memory_map(true);
  ledger().measured_survey_cost = std::min(processor_time() - start, most_remembered_survey_cost);
  if (const char *objection = objection_to_process(areas)) return objection;

  std::uint64_t covered = pages.first;
  std::uint64_t previous_end = 0;
  for (const Area &area : areas) {
    const bool follows_gap = std::exchange(previous_end, area.pages.end) != area.pages.first;
    const Pages part = overlap(area.pages, {covered, pages.end});
    if (part.size() == 0) continue;
    if (part.first != covered) break;
    if (const char *objection = is_ours(area) ? nullptr : objection_to_area(area)) return objection;
    if (area.has_flag("gd") && follows_gap && part.first == area.pages.first) {
      return "the memory is in the stack's lowest page, from which the stack grows";
    }
    parts.push_back(area);
    parts.back().pages = part;
    parts.back().offset += part.first - area.pages.first;
    covered = part.end;
  }
  return covered == pages.end ? nullptr : "part of the range is not mapped";
}

}  // namespace

Outcome adopt(Pages pages) {
  if (ledger().is_forking) return {"the process is forking"};
  if (!host_file::can_hold_adopted_pages()) return {"the limit on file size, ulimit -f, is finite"};
  for (const Pages pinned : ledger().pins) {
    if (overlap(pinned, pages).size() != 0) return {"an RDMA transfer was using the pages"};
  }
  if (ledger().has_private_view) {
    return {"other threads ran while an earlier window's pages were given back without a guard"};
  }
  std::optional<Exclusion> exclusion(std::in_place, pages, patience_to_adopt);
  if (exclusion->means() == Exclusion::Means::none) {
    if (is_library_thread()) return {"adoption will be tried when this rank next calls MPI", true};
    // Pages that are shared already need no swap.
    if (!is_adopted(pages)) return {no_exclusion};
  }
  std::vector<Area> parts;
  if (const char *objection = survey(pages, parts)) return {objection};

  for (const Area &part : parts) {
    const Traits traits = traits_of(part);
    add_use(part.pages, is_ours(part) ? nullptr : &traits);
    if (is_ours(part)) continue;
    Outcome outcome{no_exclusion};
    std::optional<Error> fault;
    if (exclusion->means() != Exclusion::Means::none) {
      attempt(fault, [&] { outcome = make_shared(part.pages, *exclusion); });
    }
    if (fault) outcome.refusal = "no thread could be started for the swap";
    if (outcome.refusal != nullptr) {
      exclusion.reset();
      release({pages.first, part.pages.end});
      return {outcome.refusal, is_library_thread()};
    }
    counters::adopted_bytes.add(part.pages.size());
  }
  return {};
}

void release(Pages pages) {
  if (pages.size() == 0) return;
  auto &runs = ledger().runs;
  std::vector<Area> areas;
  const auto end = cut_runs_at(pages.end);
  for (auto run = cut_runs_at(pages.first); run != end;) {
    if (--run->second.uses > 0) {
      ++run;
      continue;
    }
    if (areas.empty()) areas = read_memory_map(false);
    // If the list cannot be read, the pages stay shared and keep their contents.
    if (!areas.empty()) restore({run->first, run->second.end}, run->second.traits, areas);
    run = runs.erase(run);
  }
}

bool is_adopted(Pages pages) {
  const auto &runs = ledger().runs;
  auto run = runs.upper_bound(pages.first);
  if (run == runs.begin()) return false;
  std::uint64_t covered = pages.first;
  for (--run; run != runs.end() && run->first <= covered && covered < pages.end; ++run) {
    covered = std::max(covered, run->second.end);
  }
  return covered >= pages.end;
}

// A pin is one more use of the runs under it. No run can appear there meanwhile, so release() finds
// the same ones.
void pin(Pages pages) {
  ledger().pins.push_back(pages);
  ledger().has_pins = true;
  const auto end = cut_runs_at(pages.end);
  for (auto run = cut_runs_at(pages.first); run != end; ++run) ++run->second.uses;
}

void unpin(Pages pages) {
  auto &pins = ledger().pins;
  release(pages);
  pins.erase(std::find(pins.begin(), pins.end(), pages));
  ledger().has_pins = !pins.empty();
}

bool has_pins() { return ledger().has_pins; }

std::int64_t estimate_cost(std::int64_t bytes) {
  return fixed_cost + ledger().survey_cost + bytes / 1024 * copy_cost_per_kib;
}

void refresh_estimate() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  ledger().survey_cost =
      std::max(ledger().measured_survey_cost, usage.ru_maxrss * survey_cost_per_kib);
}

bool is_forking() { return ledger().is_forking; }

void set_forking(bool is_forking) { ledger().is_forking = is_forking; }

}  // namespace transom::rma::adoption
