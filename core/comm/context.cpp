#include "comm/context.hpp"

#include <atomic>

#include "transport/engine.hpp"

namespace transom::comm {
namespace {

constexpr Context derived_bit = Context{1} << 63;

/// The finaliser of SplitMix64.
std::uint64_t mix(std::uint64_t value) {
  value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9;
  value = (value ^ value >> 27) * 0x94d049bb133111eb;
  return value ^ value >> 31;
}

}  // namespace

Context new_context() {
  // Each job starts at a random place among 2^58. Even a job of a
  // million ranks has 2^39 for each of them.
  static std::atomic<std::uint64_t> next_serial{2};
  const std::uint64_t serial = next_serial.fetch_add(1, std::memory_order_relaxed);
  const std::uint64_t start = transport::job_id() >> 6;
  return (start + serial * transport::size() + transport::rank()) * context_spacing;
}

Context derive_context(Context from, std::span<const int> values) {
  constexpr std::uint64_t step = 0x9e3779b97f4a7c15;
  Context hash = mix(from + step);
  for (const int value : values) hash = mix(hash + step + static_cast<std::uint32_t>(value));
  return hash | derived_bit;
}

}  // namespace transom::comm
