#include "c/one_sided/hints.hpp"

#include <array>
#include <bit>
#include <charconv>

#include "api/one_sided.hpp"

namespace transom::shim {
namespace {

struct Hint {
  std::string_view key;
  std::string_view initial;
  /// MPI_Win_set_info may change it.
  bool can_change;

  bool is_boolean() const { return initial == "true" || initial == "false"; }
};

// Accumulates are always ordered and atomic, whatever the hints say.
constexpr std::array known_hints{
    Hint{"no_locks", "false", true},
    Hint{"accumulate_ordering", "rar,raw,war,waw", true},
    Hint{"accumulate_ops", "same_op_no_op", true},
    Hint{"mpi_accumulate_granularity", "0", true},
    Hint{"acc_single_intrinsic", "false", false},
    Hint{"same_size", "false", true},
    Hint{"same_disp_unit", "false", true},
    Hint{"alloc_shared_noncontig", "false", false},
    Hint{"mpi_minimum_memory_alignment", "", false},
    Hint{"mpi_assert_memory_alloc_kinds", "", false},
    Hint{"transom_adoption", "true", false},
};

void take_hints(WinObject &win, const InfoObject &info, bool is_new) {
  const std::lock_guard guard(win.hints_mutex);
  for (const Hint &hint : known_hints) {
    const auto value = info.get(hint.key);
    if (!value || !(is_new || hint.can_change)) continue;
    if (!hint.is_boolean() || info.get_boolean(hint.key))
      win.hints.set(hint.key, normalised(*value));
  }
  win.window.forbid_locks(win.hints.get_boolean("no_locks").value_or(false));
}

const char *name_of(rma::Region::Mapped mapped) {
  if (mapped == rma::Region::Mapped::part) return "mixed";
  return mapped == rma::Region::Mapped::all ? "mapped" : "messaged";
}

}  // namespace

std::uint64_t alignment_in(const InfoObject &info) {
  constexpr std::uint64_t largest = std::uint64_t{1} << 40;
  const auto value = info.get("mpi_minimum_memory_alignment");
  if (!value) return 1;
  const std::string digits = normalised(*value);
  std::uint64_t alignment = 0;
  const char *end = std::from_chars(digits.data(), digits.data() + digits.size(), alignment).ptr;
  if (*end != '\0' || !std::has_single_bit(alignment) || alignment > largest) {
    fail(ErrorClass::info_value, "mpi_minimum_memory_alignment is '", *value,
         "', but must be a power of two up to ", largest);
  }
  return alignment;
}

// The other value of accumulate_ops is the default, and so says nothing about the program.
bool asks_for_adapter_atomics(const InfoObject &info) {
  const std::string granularity = normalised(info.get("mpi_accumulate_granularity").value_or(""));
  return info.get_boolean("acc_single_intrinsic").value_or(false) ||
         normalised(info.get("accumulate_ops").value_or("")) == "same_op" ||
         (granularity.size() == 1 && granularity >= "1" && granularity <= "8");
}

void set_initial_hints(WinObject &win, const InfoObject &info) { take_hints(win, info, true); }

void win_set_info(WinObject &win, const InfoObject &info) { take_hints(win, info, false); }

void win_get_info(WinObject &win, MPI_Info *info_used) {
  InfoObject info;
  for (const Hint &hint : known_hints) {
    const std::lock_guard guard(win.hints_mutex);
    const std::string_view value = win.hints.get(hint.key).value_or(hint.initial);
    if (!value.empty()) info.set(hint.key, value);
  }
  const rma::RouteReport report = win.window.report_route();
  info.set("mpi_memory_alloc_kinds", memory_kinds);
  if (win.window.is_marked()) info.set("transom_other_byte_order", "true");
  info.set("transom_route", name_of(report.mapped));
  info.set("transom_route_reason", report.reason);
  *info_used = publish_info(std::move(info));
}

}  // namespace transom::shim
