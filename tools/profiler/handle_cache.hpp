#pragma once

#include <array>
#include <cstdint>
#include <unordered_map>

namespace transom::profiler {

/// One thread's memory of what handles stand for. Transom does not reuse the value of a freed
/// handle, so an entry never goes stale.
template <class Handle, class Value>
class HandleCache {
 public:
  /// Null may also mean that another handle has taken the slot.
  Value *peek(Handle handle) const {
    const Slot &slot = slots_[slot_of(handle)];
    return slot.handle == handle ? slot.value : nullptr;
  }

  Value *find(Handle handle) {
    const auto found = values_.find(handle);
    return found == values_.end() ? nullptr : remember(handle, found->second);
  }

  Value &insert(Handle handle, Value value) {
    return *remember(handle, values_.insert_or_assign(handle, std::move(value)).first->second);
  }

  /// For values that can be worked out again, so that all may be dropped to bound the memory.
  template <class Make>
  [[gnu::always_inline]] Value &get(Handle handle, Make make) {
    Value *value = peek(handle);
    return value != nullptr ? *value : get_slowly(handle, make);
  }

  /// Visits every value.
  template <class Predicate>
  void erase_if(Predicate should_go) {
    slots_ = {};
    for (auto entry = values_.begin(); entry != values_.end();) {
      entry = should_go(entry->second) ? values_.erase(entry) : std::next(entry);
    }
  }

  std::size_t size() const { return values_.size(); }

 private:
  static constexpr std::size_t slot_count = 256;
  static constexpr std::size_t most_values = 4096;

  struct Slot {
    Handle handle = nullptr;
    Value *value = nullptr;
  };

  static std::size_t slot_of(Handle handle) {
    return reinterpret_cast<std::uintptr_t>(handle) % slot_count;
  }

  Value *remember(Handle handle, Value &value) {
    slots_[slot_of(handle)] = {handle, &value};
    return &value;
  }

  template <class Make>
  [[gnu::cold, gnu::noinline]] Value &get_slowly(Handle handle, Make make) {
    if (Value *value = find(handle)) return *value;
    if (size() >= most_values) erase_if([](const Value &) { return true; });
    return insert(handle, make(handle));
  }

  std::array<Slot, slot_count> slots_{};
  std::unordered_map<Handle, Value> values_;
};

}  // namespace transom::profiler
