#pragma once

#include <climits>
#include <cstdint>

// How the libraries in bindings/foreign pass on what the standard ABI has no way to say.
namespace transom::shim {

/// Stands for a plain number that happens to be a named value in the standard ABI, such as a block
/// size of 19, which is MPI_DISTRIBUTE_DFLT_DARG there.
constexpr int escaped(int value) { return INT_MIN + 0x10000 + value; }

constexpr int unescaped(int value) {
  return value > INT_MIN && value < escaped(0x10000) ? value - escaped(0) : value;
}

/// Added to a predefined handle of the standard ABI that was given to a function of another.
inline constexpr std::uintptr_t misplaced_handle = std::uintptr_t{1} << 62;

/// Takes the place of a spawn's error codes, whose number only the root's arguments tell.
struct SpawnSummary {
  std::int64_t count = 0;
  int code = 0;

  /// An odd address, which no array of int has.
  int *as_codes() { return reinterpret_cast<int *>(reinterpret_cast<std::uintptr_t>(this) + 1); }
  /// Null for real codes.
  static SpawnSummary *behind(int *codes) {
    const auto address = reinterpret_cast<std::uintptr_t>(codes);
    return address % 2 != 0 ? reinterpret_cast<SpawnSummary *>(address - 1) : nullptr;
  }
};

}  // namespace transom::shim
