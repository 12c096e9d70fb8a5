#include "base/pool.hpp"

#include <cstdlib>
#include <memory>

#include "base/error.hpp"

namespace transom::pool {
namespace {

#if defined(__SANITIZE_ADDRESS__)
// A recycled block would hide a use after its release.
constexpr std::size_t cache_bytes = 0;
#else
constexpr std::size_t cache_bytes = std::size_t{8} << 20;
#endif

/// Like no_cache, for a thread whose own cache has ended.
constinit Cache ended_cache;

class ThreadCache {
 public:
  ThreadCache() { blocks.room = cache_bytes; }
  ~ThreadCache() {
    cache = &ended_cache;
    for (FreeBlock *block : blocks.free_by_shift) {
      while (block != nullptr) std::free(std::exchange(block, block->next));
    }
  }

  Cache blocks;
};

}  // namespace

void *allocate_fresh(std::size_t bytes) {
  const int shift = shift_of(bytes);
  void *block = std::malloc(shift <= largest_shift ? std::size_t{1} << shift : bytes);
  if (block == nullptr) fail(ErrorClass::no_memory, "cannot allocate ", bytes, " bytes");
  return block;
}

void release_without_room(void *block, std::size_t bytes) noexcept {
  if (cache != &no_cache) return std::free(block);
  // On the heap, because static thread-local space is scarce in a library loaded by dlopen.
  thread_local const std::unique_ptr<ThreadCache> own(new (std::nothrow) ThreadCache);
  cache = own ? &own->blocks : &ended_cache;
  release(block, bytes);
}

}  // namespace transom::pool
