#include "c/handle_table.hpp"

#include <climits>
#include <mutex>

namespace transom::shim {
namespace {

// The ABI reserves the numbers below this for predefined handles.
constexpr std::uintptr_t first_handle = 4096;
// The predefined handles of one kind lie within this many numbers of each other.
constexpr std::size_t initial_slots = 256;

}  // namespace

struct HandleTable::Storage {
  /// Outgrown arrays stay, because a lookup may still be reading one.
  std::vector<std::vector<Slot>> arrays;
  std::vector<std::shared_ptr<void>> owners;
  std::size_t live = 0;
  std::uintptr_t next = first_handle;
};

constinit std::array<HandleTable::Slot, 2> HandleTable::no_slots_{{{1}, {0}}};

bool HandleTable::is_taken(std::uintptr_t handle) const {
  return storage_->owners[handle & mask_] != nullptr;
}

void HandleTable::grow() {
  if (storage_ == nullptr) storage_ = new Storage;
  const std::size_t count = std::max(initial_slots, 2 * storage_->owners.size());
  std::vector<Slot> slots(count);
  for (std::size_t index = 0; index < count; ++index) slots[index].handle = ~index;
  std::vector<std::shared_ptr<void>> owners(count);
  storage_->arrays.reserve(storage_->arrays.size() + 1);
  for (std::size_t index = 0; index < storage_->owners.size(); ++index) {
    if (!storage_->owners[index]) continue;
    const Slot &old = slots_.load()[index];
    Slot &moved = slots[old.handle & (count - 1)];
    moved.object = old.object;
    moved.handle = old.handle.load();
    owners[old.handle & (count - 1)] = std::move(storage_->owners[index]);
  }
  storage_->owners = std::move(owners);
  slots_ = storage_->arrays.emplace_back(std::move(slots)).data();
  mask_ = count - 1;
}

void *HandleTable::find_exactly(std::uintptr_t handle) {
  const std::lock_guard guard(lock_);
  return find_quickly(handle);
}

void HandleTable::place(std::uintptr_t handle, std::shared_ptr<void> object) {
  Slot &slot = slots_.load()[handle & mask_];
  slot.object = object.get();
  slot.handle.store(handle, std::memory_order_release);
  storage_->owners[handle & mask_] = std::move(object);
  ++storage_->live;
}

std::uintptr_t HandleTable::insert(std::shared_ptr<void> object) {
  const std::lock_guard guard(lock_);
  if (storage_ == nullptr || 2 * storage_->live > mask_) grow();
  std::uintptr_t handle = 0;
  do {
    handle = storage_->next;
    storage_->next = handle == INT_MAX ? first_handle : handle + 1;
  } while (is_taken(handle));
  place(handle, std::move(object));
  return handle;
}

void HandleTable::insert_predefined(std::uintptr_t handle, std::shared_ptr<void> object) {
  const std::lock_guard guard(lock_);
  while (storage_ == nullptr || is_taken(handle)) grow();
  place(handle, std::move(object));
}

std::shared_ptr<void> HandleTable::erase(std::uintptr_t handle) {
  const std::lock_guard guard(lock_);
  if (find_quickly(handle) == nullptr) return nullptr;
  Slot &slot = slots_.load()[handle & mask_];
  slot.handle.store(~handle, std::memory_order_relaxed);
  --storage_->live;
  return std::move(storage_->owners[handle & mask_]);
}

std::shared_ptr<void> HandleTable::share(std::uintptr_t handle) {
  const std::lock_guard guard(lock_);
  return find_quickly(handle) != nullptr ? storage_->owners[handle & mask_] : nullptr;
}

std::vector<std::uintptr_t> HandleTable::live_handles() {
  const std::lock_guard guard(lock_);
  std::vector<std::uintptr_t> handles;
  for (std::size_t index = 0; storage_ != nullptr && index <= mask_; ++index) {
    if (storage_->owners[index]) handles.push_back(slots_.load()[index].handle);
  }
  return handles;
}

}  // namespace transom::shim
