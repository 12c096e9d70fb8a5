#include "memory/user_memory.hpp"

#include <pthread.h>

#include <algorithm>
#include <cstdlib>
#include <mutex>
#include <unordered_map>

#include "base/biased_lock.hpp"
#include "base/error.hpp"
#include "base/pool.hpp"
#include "memory/arenas.hpp"
#include "memory/host_file.hpp"

namespace transom::memory {
namespace {

void *allocate_private(std::uint64_t size, std::uint64_t alignment) {
  if (size >= page_size()) alignment = std::max(alignment, page_size());
  const std::uint64_t bytes = std::max<std::uint64_t>(size, 1);
  void *address = nullptr;
  if (alignment <= alignof(std::max_align_t)) {
    address = std::malloc(bytes);
  } else if (posix_memalign(&address, alignment, bytes) != 0) {
    address = nullptr;
  }
  if (address == nullptr) fail(ErrorClass::no_memory, "cannot allocate ", size, " bytes");
  return address;
}

class Allocations {
 public:
  static Allocations &instance() {
    static auto *allocations = [] {
      pthread_atfork(nullptr, nullptr, [] { instance().recover_in_child(); });
      return new Allocations;
    }();
    return *allocations;
  }

  void *allocate(std::uint64_t size, std::uint64_t alignment) {
    if (is_torn_) return allocate_private(size, alignment);
    const std::lock_guard guard(lock_);
    std::optional<Pages> block;
    if (size >= page_size() && host_file::is_open()) block = arenas_.take(size, alignment);
    void *address = block ? pointer_to(block->first) : allocate_private(size, alignment);
    shared_sizes_.insert_or_assign(address, block ? block->size() : 0);
    return address;
  }

  void free(void *address) {
    if (is_torn_) return;
    const std::lock_guard guard(lock_);
    const auto found = shared_sizes_.find(address);
    if (found == shared_sizes_.end()) {
      fail(ErrorClass::base, Hex{address_of(address)}, " is no live result of MPI_Alloc_mem");
    }
    const Pages block{address_of(address), address_of(address) + found->second};
    shared_sizes_.erase(found);
    block.is_empty() ? std::free(address) : arenas_.give(block);
  }

 private:
  /// A fork does not wait for the lock, since a signal's handler may have interrupted its holder.
  void recover_in_child() { is_torn_ = !std::unique_lock(lock_, std::try_to_lock).owns_lock(); }

  BiasedLock lock_;
  /// This is the child of a fork that came in the middle of a change, so nothing can be freed.
  bool is_torn_ = false;
  /// Zero for a block from malloc.
  std::unordered_map<void *, std::uint64_t, std::hash<void *>, std::equal_to<>,
                     PoolAllocator<std::pair<void *const, std::uint64_t>>>
      shared_sizes_;
  Arenas arenas_;
};

}  // namespace

[[gnu::flatten]] void *allocate_user_memory(std::uint64_t size, std::uint64_t alignment) {
  return Allocations::instance().allocate(size, alignment);
}

[[gnu::flatten]] void free_user_memory(void *address) {
  if (address != nullptr) Allocations::instance().free(address);
}

}  // namespace transom::memory
