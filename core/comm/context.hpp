#pragma once

#include <cstdint>
#include <span>

namespace transom::comm {

/// Keeps one communicator's messages apart from all others. It holds the job and rank of the
/// process that issued it and a serial number, so agreeing on one takes a broadcast and no search.
using Context = std::uint64_t;

/// The kinds of traffic on a communicator. Each is matched in its own context: the communicator's
/// plus this number.
enum class Traffic {
  point_to_point,
  collective,
  immediate_collective,
  persistent_collective,
  subgroup,
  bridge
};
inline constexpr int traffic_kinds = static_cast<int>(Traffic::bridge) + 1;

inline constexpr Context context_spacing = 8;
inline constexpr Context world_context = 0;
inline constexpr Context self_context = context_spacing;

/// One that no process has had before.
Context new_context();

/// One that processes work out alike from what they all know, with no message. It is a 63-bit hash,
/// and never equals a communicator's.
Context derive_context(Context from, std::span<const int> values);

}  // namespace transom::comm
