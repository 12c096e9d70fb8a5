#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "base/function_ref.hpp"
#include "memory/pages.hpp"

// What /proc says of this process. Nothing here allocates or locks, so it may run while the other
// threads are stopped.
namespace transom::memory {

class ProcFile {
 public:
  explicit ProcFile(const char *path);
  ProcFile(const ProcFile &directory, const char *name);
  ~ProcFile();
  ProcFile(const ProcFile &) = delete;
  ProcFile &operator=(const ProcFile &) = delete;

  explicit operator bool() const { return descriptor_ >= 0; }
  long descriptor() const { return descriptor_; }

  /// These two return whether the test held throughout, and so false if reading fails.
  bool all_lines(FunctionRef<bool(std::string_view)> test) const;
  /// For a directory whose names are numbers.
  bool all_entries(FunctionRef<bool(int number, const char *name)> test) const;

 private:
  long descriptor_;
};

/// Removes a number from the front of the text, with the blanks before it and the character after.
std::uint64_t take_number(std::string_view &text, int base);

/// One mapping of the address space.
struct Area {
  Pages pages;
  int protection;
  bool is_shared;
  std::uint64_t offset;
  /// Zero for private anonymous memory.
  std::uint64_t inode;
};

/// From "/proc/self/maps". Linux 6.11 answers at once; before it the list is searched.
std::optional<Area> area_at(const ProcFile &maps, std::uint64_t address);

enum class Residence {
  absent,
  /// The shared zero page, a file's page, or one that a fork left in common.
  borrowed,
  own,
};

/// From "/proc/self/pagemap": visits the runs of like pages in order, for as long as the test
/// holds.
bool all_residences(const ProcFile &pagemap, Pages pages, FunctionRef<bool(Pages, Residence)> test);

/// How many bytes of the pages are this process's own, in memory or in swap.
std::uint64_t resident_bytes(const ProcFile &pagemap, Pages pages);

}  // namespace transom::memory
