// What GCC and Clang call in code that is compiled with -fsanitize=thread, and the memory functions
// that the linker redirects here.
#include <cstring>
#include <mutex>

#include "tools/checker/instrumentation/threads.hpp"
#include "tools/checker/instrumentation/touches.hpp"
#include "tools/checker/instrumentation/wrapping.hpp"

namespace transom::checker {
namespace {

using Int128 [[gnu::mode(TI)]] = unsigned;

/// The compilers add flags above the order.
bool releases_memory(int order) { return (order & 0xff) >= __ATOMIC_RELEASE; }
bool acquires_memory(int order) {
  return (order & 0xff) != __ATOMIC_RELAXED && (order & 0xff) != __ATOMIC_RELEASE;
}

/// Relaxed atomics order nothing by themselves, but do with fences.
constinit const char fences = 0;

template <class Value>
bool compare_exchange(volatile Value *place, Value &expected, Value wanted) {
  if constexpr (sizeof(Value) <= 8) {
    return __atomic_compare_exchange_n(place, &expected, wanted, false, __ATOMIC_SEQ_CST,
                                       __ATOMIC_SEQ_CST);
  } else {
    // Otherwise every program would need libatomic.
    static std::mutex mutex;
    const std::lock_guard guard(mutex);
    const bool is_equal = *place == expected;
    if (is_equal) *place = wanted;
    if (!is_equal) expected = *place;
    return is_equal;
  }
}

template <class Value>
Value load_value(const volatile Value *place) {
  Value value = 0;
  if constexpr (sizeof(Value) <= 8) {
    value = __atomic_load_n(place, __ATOMIC_SEQ_CST);
  } else {
    compare_exchange(const_cast<volatile Value *>(place), value, value);
  }
  return value;
}

void before_write(const volatile void *place, int order) {
  if (releases_memory(order)) release_object(place);
  before_atomic_store(place);
}

void after_read(const volatile void *place, int order) {
  if (acquires_memory(order)) acquire_object(place);
  after_atomic_load(place);
}

template <class Value, class Change>
Value update(volatile Value *place, int order, bool reads, Change change) {
  before_write(place, order);
  Value before = load_value(place);
  while (!compare_exchange(place, before, static_cast<Value>(change(before)))) {
  }
  if (reads) after_read(place, order);
  return before;
}

template <class Value>
bool swap_if_equal(volatile Value *place, Value &expected, Value wanted, int order) {
  before_write(place, order);
  const bool is_swapped = compare_exchange(place, expected, wanted);
  after_read(place, order);
  return is_swapped;
}

}  // namespace
}  // namespace transom::checker

using namespace transom::checker;

#define TRANSOM_TOUCH(name, how, length)                               \
  TRANSOM_EXPORT void __tsan_##name(void *address) {                   \
    if (may_be_watched(address, length)) [[unlikely]]                  \
      touch<Touch::how>(address, length, __builtin_return_address(0)); \
  }
#define TRANSOM_TOUCHES(prefix, length)                               \
  TRANSOM_TOUCH(prefix##read##length, load, length)                   \
  TRANSOM_TOUCH(prefix##write##length, store, length)                 \
  TRANSOM_TOUCH(prefix##read_write##length, store, length)            \
  TRANSOM_TOUCH(prefix##volatile_read##length, volatile_load, length) \
  TRANSOM_TOUCH(prefix##volatile_write##length, store, length)

#define TRANSOM_UPDATE(bits, Value, name, expression)                                            \
  TRANSOM_EXPORT Value __tsan_atomic##bits##_##name(volatile Value *place, Value b, int order) { \
    return update(place, order, true, [&]([[maybe_unused]] Value a) { return expression; });     \
  }
#define TRANSOM_SWAP(bits, Value, strength)                                               \
  TRANSOM_EXPORT int __tsan_atomic##bits##_compare_exchange_##strength(                   \
      volatile Value *place, Value *expected, Value wanted, int order, int /*failing*/) { \
    return swap_if_equal(place, *expected, wanted, order) ? 1 : 0;                        \
  }

#define TRANSOM_HOOKS(length, bits, Value)                                                         \
  TRANSOM_TOUCHES(, length)                                                                        \
  TRANSOM_TOUCHES(unaligned_, length)                                                              \
  TRANSOM_UPDATE(bits, Value, exchange, b)                                                         \
  TRANSOM_UPDATE(bits, Value, fetch_add, a + b)                                                    \
  TRANSOM_UPDATE(bits, Value, fetch_sub, a - b)                                                    \
  TRANSOM_UPDATE(bits, Value, fetch_and, a &b)                                                     \
  TRANSOM_UPDATE(bits, Value, fetch_or, a | b)                                                     \
  TRANSOM_UPDATE(bits, Value, fetch_xor, a ^ b)                                                    \
  TRANSOM_UPDATE(bits, Value, fetch_nand, ~(a & b))                                                \
  TRANSOM_SWAP(bits, Value, strong)                                                                \
  TRANSOM_SWAP(bits, Value, weak)                                                                  \
  TRANSOM_EXPORT Value __tsan_atomic##bits##_compare_exchange_val(                                 \
      volatile Value *place, Value expected, Value wanted, int order, int /*failing*/) {           \
    swap_if_equal(place, expected, wanted, order);                                                 \
    return expected;                                                                               \
  }                                                                                                \
  TRANSOM_EXPORT Value __tsan_atomic##bits##_load(const volatile Value *place, int order) {        \
    const Value value = load_value(place);                                                         \
    after_read(place, order);                                                                      \
    return value;                                                                                  \
  }                                                                                                \
  TRANSOM_EXPORT void __tsan_atomic##bits##_store(volatile Value *place, Value value, int order) { \
    update(place, order, false, [&](Value) { return value; });                                     \
  }

TRANSOM_HOOKS(1, 8, std::uint8_t)
TRANSOM_HOOKS(2, 16, std::uint16_t)
TRANSOM_HOOKS(4, 32, std::uint32_t)
TRANSOM_HOOKS(8, 64, std::uint64_t)
TRANSOM_HOOKS(16, 128, Int128)

TRANSOM_EXPORT void __tsan_init() { is_instrumented = true; }
TRANSOM_EXPORT void __tsan_func_entry(void * /*caller*/) {}
TRANSOM_EXPORT void __tsan_func_exit() {}
TRANSOM_EXPORT void __tsan_ignore_thread_begin() {}
TRANSOM_EXPORT void __tsan_ignore_thread_end() {}
TRANSOM_EXPORT void __tsan_vptr_read(void ** /*place*/) {}
TRANSOM_EXPORT void __tsan_vptr_update(void ** /*place*/, void * /*value*/) {}
TRANSOM_EXPORT void __tsan_atomic_signal_fence(int /*order*/) {}

TRANSOM_EXPORT void __tsan_atomic_thread_fence(int order) {
  if (releases_memory(order)) release_object(&fences);
  __sync_synchronize();
  if (acquires_memory(order)) acquire_object(&fences);
}

TRANSOM_EXPORT void __tsan_read_range(void *address, std::size_t length) {
  touch<Touch::load>(address, length, __builtin_return_address(0));
}

TRANSOM_EXPORT void __tsan_write_range(void *address, std::size_t length) {
  touch<Touch::store>(address, length, __builtin_return_address(0));
}

// The load and the store of a copy need trails of their own, so the load goes by an earlier byte
// of the calling instruction.
#define TRANSOM_COPY(name)                                                                  \
  TRANSOM_EXPORT void *name(void *into, const void *from, std::size_t length) {             \
    touch<Touch::load>(from, length, static_cast<char *>(__builtin_return_address(0)) - 1); \
    touch<Touch::store>(into, length, __builtin_return_address(0));                         \
    return std::memmove(into, from, length);                                                \
  }
#define TRANSOM_FILL(name)                                               \
  TRANSOM_EXPORT void *name(void *into, int value, std::size_t length) { \
    touch<Touch::store>(into, length, __builtin_return_address(0));      \
    return std::memset(into, value, length);                             \
  }

TRANSOM_COPY(__tsan_memcpy)
TRANSOM_COPY(__tsan_memmove)
TRANSOM_FILL(__tsan_memset)
TRANSOM_COPY(__wrap_memcpy)
TRANSOM_COPY(__wrap_memmove)
TRANSOM_FILL(__wrap_memset)
