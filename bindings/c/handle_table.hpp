#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <vector>

#include "base/biased_lock.hpp"

namespace transom::shim {

/// Maps the handles of one kind to objects, and owns the objects. A handle is a small number, which
/// is also its Fortran value. Numbers are not reused until 2^31 have been issued, so a stale or
/// wild handle is recognised, never followed.
class HandleTable {
 public:
  constexpr HandleTable() = default;

  /// Null if the handle is not live.
  void *find(std::uintptr_t handle) {
    void *object = find_quickly(handle);
    return object != nullptr ? object : find_exactly(handle);
  }

  /// Takes no lock, and so may also miss a live handle while another thread grows the table.
  void *find_quickly(std::uintptr_t handle) const {
    const auto mask = mask_.load(std::memory_order_acquire);
    const Slot &slot = slots_.load(std::memory_order_acquire)[handle & mask];
    if (slot.handle.load(std::memory_order_acquire) != handle) [[unlikely]]
      return nullptr;
    if (slot.object == nullptr) __builtin_unreachable();
    return slot.object;
  }

  std::uintptr_t insert(std::shared_ptr<void> object);
  void insert_predefined(std::uintptr_t handle, std::shared_ptr<void> object);
  /// The object ends with the result, unless something else shares it.
  std::shared_ptr<void> erase(std::uintptr_t handle);
  std::shared_ptr<void> share(std::uintptr_t handle);
  std::vector<std::uintptr_t> live_handles();

 private:
  /// A vacant one holds a number that picks another slot, so no handle matches it.
  struct Slot {
    std::atomic<std::uintptr_t> handle{0};
    void *object = nullptr;
  };
  struct Storage;

  [[gnu::cold]] void *find_exactly(std::uintptr_t handle);
  void place(std::uintptr_t handle, std::shared_ptr<void> object);
  void grow();
  bool is_taken(std::uintptr_t handle) const;

  static std::array<Slot, 2> no_slots_;
  // The handle itself picks the slot: new handles skip the numbers whose slot is taken.
  std::atomic<std::uintptr_t> mask_{1};
  std::atomic<Slot *> slots_{no_slots_.data()};
  BiasedLock lock_;
  /// Never destroyed, since a program may call MPI from its own exit handlers.
  Storage *storage_ = nullptr;
};

}  // namespace transom::shim
