#pragma once

#include <cstdint>
#include <cstring>

#include "comm/communicator.hpp"
#include "datatype/buffer.hpp"
#include "rma/access_section.hpp"
#include "rma/control.hpp"

namespace transom::rma {

enum class Action : std::uint8_t { put, get, accumulate, get_accumulate, compare_and_swap };

using comm::no_process;
inline constexpr int largest_comparable = 16;

/// One call that moves data, as the user gave it.
struct Transfer {
  Action action;
  int rank;
  std::int64_t displacement;
  std::int64_t target_count;
  const datatype::Datatype *target_type;
  /// What goes to the target. Empty for a get, and for MPI_NO_OP.
  datatype::Buffer origin{};
  /// Receives the target's data.
  datatype::Buffer result{};
  datatype::Operation operation = datatype::Operation::replace;
  const void *compare = nullptr;

  static bool fetches(Action action) {
    return action != Action::put && action != Action::accumulate;
  }
  bool fetches() const { return fetches(action); }
  std::int64_t target_bytes() const { return target_count * target_type->size(); }
  bool is_empty() const { return (fetches() ? target_bytes() : origin.bytes()) == 0; }

  /// Fails unless the sizes, the types and the operation suit each other.
  void check() const;
};

/// Where a transfer lands in the target's window.
struct Place {
  /// Of the target buffer's address.
  std::int64_t offset;
  Range touched;
};

/// Fails with ErrorClass::rma_range if the place does not fit in 64 bits.
Place place_of(std::int64_t offset, std::int64_t count, const datatype::Datatype &type);
Place place_of(const Transfer &transfer, std::int64_t unit);

/// Carries out a checked transfer on memory that this process can reach.
void perform(const Transfer &transfer, std::byte *target_address, Range touched, Stripes &stripes);

/// With the stripe held. The result may be the same memory as the origin or the comparand.
[[gnu::always_inline]] inline void compare_and_swap(std::byte *target, const void *origin,
                                                    const void *compare, void *result,
                                                    std::int64_t bytes) {
  const auto with_size = [&](std::size_t size) __attribute__((always_inline)) {
    std::array<std::byte, largest_comparable> old;
    std::memcpy(old.data(), target, size);
    if (std::memcmp(old.data(), compare, size) == 0) {
      this_thread.has_stored = true;
      std::memmove(target, origin, size);
    }
    std::memcpy(result, old.data(), size);
  };
  // Sizes that the compiler knows become single instructions.
  if (bytes == 8) return with_size(8);
  if (bytes == 4) return with_size(4);
  with_size(bytes);
}

}  // namespace transom::rma
