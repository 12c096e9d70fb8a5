#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace transom::processes {

/// Sixteen bytes, as two little-endian words.
using Bits128 = std::array<std::uint64_t, 2>;

/// SipHash-2-4 with its long result. Only who has the key can work it out, and it tells nothing of
/// the key.
Bits128 keyed_hash(Bits128 key, std::string_view message);

}  // namespace transom::processes
