#pragma once

#include <algorithm>
#include <array>
#include <climits>
#include <cstdint>
#include <span>
#include <type_traits>

#include "c/foreign_values.hpp"
#include "standard.hpp"

// A translation is a class with a `Standard` type, `in` for what the program passes, and `store`
// for what it gets back. A result starts as `unwritten`, which `store` does not pass on.
namespace transom::foreign {

struct Pair {
  int standard;
  int foreign;
};

int value_in(std::span<const Pair> pairs, int value);
int value_out(std::span<const Pair> pairs, int value);

template <class Translation>
struct Integer {
  using Standard = int;
  static constexpr int unwritten = INT_MIN;

  static void store(int &to, int value) {
    if (value != unwritten) to = Translation::out(value);
  }
};

/// Integers of which some have names.
template <const auto &pairs>
struct Values : Integer<Values<pairs>> {
  static constexpr int highest = [] {
    int most = INT_MIN;
    for (const Pair pair : pairs) most = std::max({most, pair.standard, pair.foreign});
    return most;
  }();

  static int in(int value) {
    return __builtin_expect(value > highest, 1) ? value : value_in(pairs, value);
  }
  static int out(int value) { return value > highest ? value : value_out(pairs, value); }
};

template <const auto &pairs>
struct Bits : Integer<Bits<pairs>> {
  static int in(int bits) { return bits == 0 ? 0 : move(bits, &Pair::foreign, &Pair::standard); }
  static int out(int bits) { return move(bits, &Pair::standard, &Pair::foreign); }

 private:
  static int move(int bits, int Pair::*from, int Pair::*to) {
    constexpr int meaningless_bit = 1 << 30;
    int moved = 0;
    for (const Pair pair : pairs) {
      if ((bits & pair.*from) != 0) moved |= pair.*to;
      bits &= ~(pair.*from);
    }
    return bits == 0 ? moved : moved | meaningless_bit;
  }
};

/// The standard ABI's predefined handles lie below this, and all others from it to INT_MAX.
inline constexpr int first_dynamic_handle = 4096;
/// MPI_LB and MPI_UB, which the standard has dropped, get numbers that it leaves unused.
inline constexpr int lower_marker = 0x3fe;
inline constexpr int upper_marker = 0x3ff;

/// A handle that is an int. One that the library made keeps its number, or has the complement if
/// that number is a predefined handle of the other ABI. So has a predefined one that the other ABI
/// lacks, such as the request of every send that is complete at once.
template <class Handle, const auto &pairs>
struct NumberedHandle {
  using Standard = Handle;
  static constexpr Handle unwritten = nullptr;

  [[gnu::always_inline]] static Handle in(int number) {
    if (const int standard = predefined(number); standard != 0) return handle(standard);
    if (number >= first_dynamic_handle) [[likely]]
      return handle(number);
    return handle(number < 0 ? ~number : number == 0 ? 0 : number + shim::misplaced_handle);
  }
  static Handle in(const void *number) {
    return in(static_cast<int>(reinterpret_cast<std::intptr_t>(number)));
  }

  template <class Foreign>
  static Foreign out(Handle standard) {
    const auto number = static_cast<int>(reinterpret_cast<std::intptr_t>(standard));
    std::intptr_t result = pairs[0].foreign;
    if (number >= first_dynamic_handle) {
      result = predefined(number) != 0 ? ~number : number;
    } else if (number != pairs[0].standard) {
      result = predefined_out(number);
    }
    if constexpr (std::is_pointer_v<Foreign>) {
      return reinterpret_cast<Foreign>(result);
    } else {
      return static_cast<Foreign>(result);
    }
  }

  template <class Foreign>
  static void store(Foreign &to, Handle standard) {
    if (standard != unwritten) to = out<Foreign>(standard);
  }

 protected:
  static Handle handle(std::uintptr_t number) { return reinterpret_cast<Handle>(number); }

 private:
  static constexpr std::size_t slot_count = 512;

  /// MPICH's handles differ in their lowest byte or in their highest.
  static constexpr std::size_t slot_of(unsigned number) {
    return (number + (number >> 23)) % slot_count;
  }

  static constexpr std::array<Pair, slot_count> slots = [] {
    std::array<Pair, slot_count> table{};
    for (const Pair pair : pairs) {
      if (table[slot_of(pair.foreign)].standard != 0) __builtin_trap();  // fails the build
      table[slot_of(pair.foreign)] = pair;
    }
    return table;
  }();

  /// The standard number, or 0.
  [[gnu::always_inline]] static int predefined(int number) {
    if constexpr (std::size(pairs) == 1) {
      return __builtin_expect(number == pairs[0].foreign, 0) ? pairs[0].standard : 0;
    } else {
      const Pair &slot = slots[slot_of(number)];
      return slot.foreign == number ? slot.standard : 0;
    }
  }

  [[gnu::noinline]] static int predefined_out(int number) {
    for (const Pair pair : pairs)
      if (pair.standard == number) return pair.foreign;
    return ~number;
  }
};

/// A predefined handle that is the address of an exported object.
struct Object {
  std::uintptr_t standard;
  const void *address;
};

/// By address, with linear probing. An argument that a call ignores may hold anything, so no
/// handle is ever followed.
extern std::array<Object, 1024> object_slots;
inline std::size_t object_slot_of(const void *address) {
  constexpr int smallest_object_bits = 8;
  return (reinterpret_cast<std::uintptr_t>(address) >> smallest_object_bits) % object_slots.size();
}
void register_objects(std::span<const Object> objects);
/// The standard number, or the address itself for libmpi_abi to refuse.
std::uintptr_t find_object(const void *address);
/// Null if the other ABI has no such handle.
void *address_of(std::span<const Object> objects, std::uintptr_t standard);

/// A handle that is a pointer in C, and an int in Fortran. One that the library made is odd.
template <class Handle, const auto &pairs, const auto &objects>
struct AddressedHandle : NumberedHandle<Handle, pairs> {
  using Numbered = NumberedHandle<Handle, pairs>;

  static Handle in(int number) { return Numbered::in(number); }
  [[gnu::always_inline]] static Handle in(const void *address) {
    const auto bits = reinterpret_cast<std::uintptr_t>(address);
    if (bits % 2 != 0) return Numbered::handle(bits / 2);
    const Object &slot = object_slots[object_slot_of(address)];
    return Numbered::handle(__builtin_expect(slot.address == address, 1) ? slot.standard
                                                                         : find_object(address));
  }

  template <class Foreign>
  static Foreign out(Handle standard) {
    if constexpr (std::is_pointer_v<Foreign>) {
      const auto number = reinterpret_cast<std::uintptr_t>(standard);
      void *object = number < first_dynamic_handle ? address_of(objects, number) : nullptr;
      if (object != nullptr) return object;
      return reinterpret_cast<Foreign>(number > INT_MAX ? number : 2 * number + 1);
    } else {
      return Numbered::template out<Foreign>(standard);
    }
  }

  template <class Foreign>
  static void store(Foreign &to, Handle standard) {
    if (standard != Numbered::unwritten) to = out<Foreign>(standard);
  }
};

}  // namespace transom::foreign
