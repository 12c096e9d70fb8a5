#include "memory/spare_segments.hpp"

#include <algorithm>
#include <cstring>
#include <deque>
#include <mutex>

#include "memory/host_file.hpp"

namespace transom::memory::spare_segments {
namespace {

constexpr std::uint64_t most_bytes_in_one = 1 << 20;
constexpr std::uint64_t most_bytes = 8 << 20;
constexpr std::size_t most_segments = 32;

struct Shelf {
  std::mutex mutex;
  /// Oldest first.
  std::deque<SharedMemory> segments;
  std::uint64_t bytes = 0;
};

Shelf &shelf() {
  static auto *instance = new Shelf;
  return *instance;
}

SharedMemory take_spare(std::uint64_t size, std::uint64_t alignment) {
  const std::lock_guard guard(shelf().mutex);
  const auto found = std::ranges::find_if(shelf().segments, [&](const SharedMemory &spare) {
    return spare.size() == size && address_of(spare.data()) % alignment == 0;
  });
  if (found == shelf().segments.end()) return {};
  SharedMemory segment = std::move(*found);
  shelf().segments.erase(found);
  shelf().bytes -= size;
  return segment;
}

}  // namespace

SharedMemory take(std::uint64_t size, std::uint64_t alignment) {
  SharedMemory segment;
  if (size <= most_bytes_in_one)
    segment = take_spare(round_up(size, page_size()), std::max<std::uint64_t>(alignment, 1));
  if (segment.size() == 0) return SharedMemory::allocate(size, alignment);
  segment.map_afresh();
  // Programs rely on the zeros that other libraries happen to give.
  std::memset(segment.data(), 0, segment.size());
  return segment;
}

void give(SharedMemory segment) {
  if (!segment.is_owner() || segment.size() == 0 || segment.size() > most_bytes_in_one ||
      host_file::is_limited()) {
    return;
  }
  const std::lock_guard guard(shelf().mutex);
  shelf().bytes += segment.size();
  shelf().segments.push_back(std::move(segment));
  for (; shelf().bytes > most_bytes || shelf().segments.size() > most_segments;
       shelf().segments.pop_front()) {
    shelf().bytes -= shelf().segments.front().size();
  }
}

}  // namespace transom::memory::spare_segments
