#pragma once

#include <cstdint>
#include <memory>

#include "comm/communicator.hpp"
#include "comm/request.hpp"
#include "datatype/buffer.hpp"
#include "rma/control.hpp"

namespace transom::rma {

enum class Action : std::uint8_t { put, get, accumulate, get_accumulate, compare_and_swap };

using comm::no_process;
using RequestPtr = std::shared_ptr<comm::Request>;

/// For a transfer that will be complete only later.
RequestPtr new_request_for(int target);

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
  std::int64_t moved_bytes() const { return fetches() ? target_bytes() : origin.bytes(); }
  bool is_empty() const { return moved_bytes() == 0; }
  bool is_atomic() const { return action >= Action::accumulate; }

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

}  // namespace transom::rma
