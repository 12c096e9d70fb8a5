#include "rma/user_memory.hpp"

#include <pthread.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "base/error.hpp"
#include "transport/host_file.hpp"
#include "transport/shared_memory.hpp"

namespace transom::rma {
namespace {

using transport::SharedMemory;
namespace host_file = transport::host_file;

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

  SharedMemory remove(void *address) {
    const std::lock_guard guard(mutex_);
    auto node = by_address_.extract(address);
    if (node.empty()) {
      fail(ErrorClass::base, Hex{address_of(address)}, " is no live result of MPI_Alloc_mem");
    }
    return std::move(node.mapped());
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
                             MAP_PRIVATE | MAP_FIXED | MAP_NORESERVE, host_file::descriptor(),
                             static_cast<off_t>(memory->offset())));
    }
    drop_snapshots();
  }

  void drop_snapshots() {
    snapshots_.clear();
    mutex_.unlock();
  }

  std::mutex mutex_;
  std::unordered_map<void *, SharedMemory> by_address_;
  std::vector<std::pair<const SharedMemory *, Mapping>> snapshots_;
};

}  // namespace

void *allocate_user_memory(std::int64_t size, std::uint64_t alignment) {
  SharedMemory memory;
  void *address = nullptr;
  if (static_cast<std::uint64_t>(size) >= page_size() && host_file::is_open()) {
    memory = SharedMemory::allocate(size, alignment);
    address = memory.data();
  } else if (posix_memalign(&address, std::max(alignment, alignof(std::max_align_t)),
                            std::max<std::int64_t>(size, 1)) != 0) {
    fail(ErrorClass::no_memory, "cannot allocate ", size, " bytes");
  }
  Allocations::instance().add(address, std::move(memory));
  return address;
}

void free_user_memory(void *address) {
  if (address != nullptr && Allocations::instance().remove(address).size() == 0) std::free(address);
}

}  // namespace transom::rma
