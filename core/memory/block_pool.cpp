#include "memory/block_pool.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <mutex>
#include <vector>

#include "base/waiting.hpp"
#include "memory/shared_memory.hpp"

namespace transom::memory {
namespace {

constexpr std::size_t slab_bytes = 256 << 10;

struct Pool {
  std::mutex mutex;
  std::vector<SharedMemory> slabs;
  /// By the logarithm of their capacity.
  std::array<std::vector<SharedBlock::Piece>, 64> spare;
};

Pool &pool() {
  static auto *instance = new Pool;
  return *instance;
}

}  // namespace

SharedBlock::SharedBlock(std::size_t size) {
  const std::size_t capacity = std::bit_ceil(std::max(size, cache_line));
  const std::lock_guard guard(pool().mutex);
  auto &spare = pool().spare[std::countr_zero(capacity)];
  if (spare.empty()) {
    const auto &slab =
        pool().slabs.emplace_back(SharedMemory::allocate(std::max(capacity, slab_bytes)));
    for (std::size_t end = slab.size(); end != 0; end -= capacity) {
      spare.push_back({slab.data() + end - capacity, slab.offset() + end - capacity, capacity});
    }
  }
  piece_ = spare.back();
  spare.pop_back();
  std::memset(piece_.data, 0, size);
}

SharedBlock::~SharedBlock() {
  if (piece_.data == nullptr) return;
  const std::lock_guard guard(pool().mutex);
  pool().spare[std::countr_zero(piece_.capacity)].push_back(piece_);
}

}  // namespace transom::memory
