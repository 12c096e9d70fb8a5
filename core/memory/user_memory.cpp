#include "memory/user_memory.hpp"

#include <pthread.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "base/error.hpp"
#include "base/pool.hpp"
#include "base/waiting.hpp"
#include "memory/host_file.hpp"
#include "memory/shared_memory.hpp"
#include "memory/spare_memory.hpp"

namespace transom::memory {
namespace {

/// To the program this is private memory, so a fork must copy it.
class Allocations {
 public:
  static Allocations &instance() {
    static auto *allocations = [] {
      auto *made = new Allocations;
      pthread_atfork([] { instance().take_snapshots(); }, [] { instance().drop_snapshots(); },
                     [] { instance().install_snapshots(); });
      return made;
    }();
    return *allocations;
  }

  /// The memory is empty for a block from malloc.
  void add(void *address, SharedMemory memory) {
    const std::lock_guard guard(mutex_);
    by_address_.insert_or_assign(address, std::move(memory));
  }

  SharedMemory take_spare(std::uint64_t size, std::uint64_t alignment) {
    const std::lock_guard guard(mutex_);
    return spare_.take(size, alignment);
  }

  void free(void *address) {
    // Declared first, so that a large block goes back to the system after the lock is released.
    decltype(by_address_)::node_type node;
    const std::lock_guard guard(mutex_);
    node = by_address_.extract(address);
    if (node.empty()) {
      fail(ErrorClass::base, Hex{address_of(address)}, " is no live result of MPI_Alloc_mem");
    }
    if (node.mapped().size() == 0) return std::free(address);
    if (host_file::is_open() && !host_file::is_limited()) spare_.keep(node.mapped());
  }

 private:
  void take_snapshots() {
    mutex_.lock();
    if (!host_file::is_open()) return;
    for (const auto &[address, memory] : by_address_) {
      if (memory.size() == 0) continue;
      Mapping copy;
      std::optional<Error> fault;
      attempt(fault, [&, &memory = memory] {
        copy = Mapping::anonymous(memory.size());
        if (!host_file::read_sparse(memory.offset(), memory.size(), copy.data())) copy = {};
      });
      snapshots_.emplace_back(&memory, std::move(copy));
    }
  }

  void install_snapshots() {
    for (auto &[memory, copy] : snapshots_) {
      if (copy.size() != 0 && copy.move_over(memory->data())) continue;
      // With no room for a copy, the child's stores at least stay its own.
      static_cast<void>(mmap(memory->data(), memory->size(), PROT_READ | PROT_WRITE,
                             MAP_PRIVATE | MAP_FIXED | MAP_NORESERVE, host_file::own().descriptor(),
                             static_cast<off_t>(memory->offset())));
    }
    drop_snapshots();
  }

  void drop_snapshots() {
    snapshots_.clear();
    mutex_.unlock();
  }

  SpinLock mutex_;
  std::unordered_map<void *, SharedMemory, std::hash<void *>, std::equal_to<>,
                     PoolAllocator<std::pair<void *const, SharedMemory>>>
      by_address_;
  SpareMemory spare_;
  std::vector<std::pair<const SharedMemory *, Mapping>> snapshots_;
};

/// Empty if `ulimit -f` leaves no room, since private memory serves too.
SharedMemory allocate_shared(std::uint64_t size, std::uint64_t alignment) {
  SharedMemory memory = Allocations::instance().take_spare(SpareMemory::size_for(size), alignment);
  if (memory.size() != 0 || !host_file::can_spare(size)) return memory;
  std::optional<Error> fault;
  attempt(fault, [&] { memory = SharedMemory::allocate(SpareMemory::size_for(size), alignment); });
  if (fault && !host_file::is_limited()) throw Error(*fault);
  return memory;
}

void *allocate_private(std::uint64_t size, std::uint64_t alignment) {
  void *address = nullptr;
  if (size >= page_size()) alignment = std::max(alignment, page_size());
  if (posix_memalign(&address, std::max(alignment, alignof(std::max_align_t)),
                     std::max<std::uint64_t>(size, 1)) != 0) {
    fail(ErrorClass::no_memory, "cannot allocate ", size, " bytes");
  }
  return address;
}

}  // namespace

void *allocate_user_memory(std::uint64_t size, std::uint64_t alignment) {
  SharedMemory memory = size >= page_size() && host_file::is_open()
                            ? allocate_shared(size, alignment)
                            : SharedMemory();
  void *address = memory.size() != 0 ? memory.data() : allocate_private(size, alignment);
  Allocations::instance().add(address, std::move(memory));
  return address;
}

void free_user_memory(void *address) {
  if (address != nullptr) Allocations::instance().free(address);
}

}  // namespace transom::memory
