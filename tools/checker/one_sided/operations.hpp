#pragma once

#include <array>
#include <vector>

#include "tools/checker/analysis/byte_set.hpp"
#include "tools/checker/one_sided/buffers.hpp"
#include "tools/checker/one_sided/plans.hpp"

// A one-sided operation, from its call until it is complete at its target.
namespace transom::checker {

struct Request;
struct Target;

struct Operation : Pooled {
  Shared<Plan> plan;
  Window *window;
  int rank;
  int notification;
  /// Of the displacement, in the target's address space.
  std::uint64_t address;
  Shared<Clock> known;
  Stamp issued;
  Locks locks;
  Signal signal;
  /// Orders it with the flushes of other threads.
  std::uint64_t serial;
  /// Until it is complete at the origin.
  Request *request = nullptr;
  bool is_open_at_origin = true;
  bool is_recorded = false;
  bool has_buffer_in_window = false;

  Buffer origin;
  Buffer compared;
  Buffer result;
  /// Where the result goes until then, or null.
  std::byte *stage = nullptr;
  alignas(16) std::array<std::byte, 16> small_stage;
  std::array<std::byte, 16> compared_copy;
};

[[gnu::always_inline]] inline void place(Buffer &buffer, const Plan::Side &side,
                                         const void *address, const Window *window) {
  if (side.source == nullptr) return;
  const std::uint64_t first = address_of(address) + side.shape.hull.first;
  buffer.source = side.source;
  buffer.window = window;
  buffer.shape = {{first, first + side.shape.hull.length()}, side.shape.layout.get()};
  buffer.is_excused = buffer.is_freed = buffer.is_retired = false;
}

/// Those of one origin and target.
struct OpenOperations {
  /// Many from one call site, which are complete at the origin. It has the last one's issue.
  struct Bundle {
    Access access;
    ByteSet bytes;
  };

  /// In the order of their serials. The first so many are complete at the origin.
  std::vector<Operation *> list;
  std::size_t done_at_origin = 0;
  std::vector<Bundle> bundles;
  std::size_t size_before_bundling = 0;
};

/// The serial of the last operation whose call has returned.
inline constinit std::atomic<std::uint64_t> last_serial{0};

// These three take the lock themselves.
/// Before the call. Null if it is not checked. The arguments may be changed.
Operation *begin_operation(const Transfer &transfer, void *&result, const void *&compared);
void end_operation(Operation *operation, Call call, MPI_Request *request);
void cancel_operation(Operation *operation);

/// Adds it to its target's open ones.
void list_operation(Operation &operation);
/// Completes those up to a serial.
void complete_operations(Window &window, tools::Completion completion, std::uint64_t serial,
                         Stamp done);
void complete_by_request(Operation &operation);
/// Whether a target's completion would deliver into window memory, or check some.
bool has_buffers_in_windows(const Target &target);
/// The oldest that is incomplete, or null.
const Source *find_open_operation(const Window &window);

}  // namespace transom::checker
