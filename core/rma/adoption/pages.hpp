#pragma once

#include <cstdint>

// Adoption replaces pages of the program's private memory with shared ones that hold the same
// bytes, so that other ranks can map them. Everything here needs the engine lock.
namespace transom::rma::adoption {

/// Page-aligned addresses.
struct Pages {
  std::uint64_t first = 0;
  std::uint64_t end = 0;

  bool operator==(const Pages &) const = default;
  std::uint64_t size() const { return end - first; }
  bool contains(std::uint64_t address) const { return first <= address && address < end; }
};

struct Outcome {
  /// Null on success. Otherwise nothing has changed.
  const char *refusal = nullptr;
  /// One of the program's threads might manage, from inside an MPI call.
  bool suits_program_thread = false;
};

/// Windows may overlap, so each success counts as one use of the pages, until release().
Outcome adopt(Pages pages);
void release(Pages pages);
bool is_adopted(Pages pages);

/// Until unpin(), the pages stay as they are: adopt() refuses them, and a release() takes effect
/// only then. Nothing may be pinned during a fork.
void pin(Pages pages);
void unpin(Pages pages);
/// Needs no lock.
bool has_pins();

/// Nanoseconds to adopt so many more bytes, and to give them back.
std::int64_t estimate_cost(std::int64_t bytes);
/// Takes the process's size into account, at the price of a system call.
void refresh_estimate();

/// While a fork is under way, adopt() refuses.
void set_forking(bool is_forking);
bool is_forking();

}  // namespace transom::rma::adoption
