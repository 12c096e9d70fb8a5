#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <list>
#include <memory>
#include <utility>
#include <vector>

// Recycles the short-lived memory of requests, datatypes, coroutine frames and early messages. Each
// thread keeps what it frees, up to a limit, so the steady state takes no lock and calls no
// allocator.
namespace transom {
namespace pool {

inline constexpr int smallest_shift = 6;
inline constexpr int largest_shift = 22;

struct FreeBlock {
  FreeBlock *next;
};

struct Cache {
  std::array<FreeBlock *, largest_shift + 1> free_by_shift{};
  std::size_t room = 0;
};

/// Holds nothing and has no room. A thread has it until its first release.
inline constinit Cache no_cache;
[[gnu::tls_model("initial-exec")]] inline constinit thread_local Cache *cache = &no_cache;

void *allocate_fresh(std::size_t bytes);
void release_without_room(void *block, std::size_t bytes) noexcept;

constexpr int shift_of(std::size_t bytes) {
  return bytes <= std::size_t{1} << smallest_shift ? smallest_shift
                                                   : static_cast<int>(std::bit_width(bytes - 1));
}

inline void *allocate(std::size_t bytes) {
  const int shift = shift_of(bytes);
  Cache &mine = *cache;
  if (shift > largest_shift || mine.free_by_shift[shift] == nullptr) [[unlikely]]
    return allocate_fresh(bytes);
  mine.room += std::size_t{1} << shift;
  return std::exchange(mine.free_by_shift[shift], mine.free_by_shift[shift]->next);
}

/// Any thread may release a block. `bytes` is what was asked for.
inline void release(void *block, std::size_t bytes) noexcept {
  const int shift = shift_of(bytes);
  Cache &mine = *cache;
  if (shift > largest_shift || mine.room < std::size_t{1} << shift) [[unlikely]]
    return release_without_room(block, bytes);
  mine.room -= std::size_t{1} << shift;
  mine.free_by_shift[shift] = new (block) FreeBlock{mine.free_by_shift[shift]};
}

}  // namespace pool

/// Makes `new` and `delete` of a derived class use the pool.
struct Pooled {
  static void *operator new(std::size_t bytes) { return pool::allocate(bytes); }
  static void operator delete(void *block, std::size_t bytes) { pool::release(block, bytes); }
};

template <class Value>
struct PoolAllocator {
  using value_type = Value;

  PoolAllocator() = default;
  template <class Other>
  PoolAllocator(const PoolAllocator<Other> & /*other*/) {}

  Value *allocate(std::size_t count) {
    return static_cast<Value *>(pool::allocate(count * sizeof(Value)));
  }
  void deallocate(Value *values, std::size_t count) {
    pool::release(values, count * sizeof(Value));
  }
  bool operator==(const PoolAllocator & /*other*/) const { return true; }
};

template <class Value>
using PooledVector = std::vector<Value, PoolAllocator<Value>>;
template <class Value>
using PooledList = std::list<Value, PoolAllocator<Value>>;

template <class Value, class... Arguments>
std::shared_ptr<Value> make_pooled(Arguments &&...arguments) {
  return std::allocate_shared<Value>(PoolAllocator<Value>(), std::forward<Arguments>(arguments)...);
}

/// Uninitialised memory.
class PooledBytes {
 public:
  PooledBytes() = default;
  explicit PooledBytes(std::size_t bytes)
      : data_(static_cast<std::byte *>(pool::allocate(bytes))), bytes_(bytes) {}
  PooledBytes(PooledBytes &&other) noexcept
      : data_(std::exchange(other.data_, nullptr)), bytes_(other.bytes_) {}
  PooledBytes &operator=(PooledBytes &&other) noexcept {
    std::swap(data_, other.data_);
    std::swap(bytes_, other.bytes_);
    return *this;
  }
  ~PooledBytes() {
    if (data_ != nullptr) pool::release(data_, bytes_);
  }

  std::byte *data() const { return data_; }

 private:
  std::byte *data_ = nullptr;
  std::size_t bytes_ = 0;
};

}  // namespace transom
