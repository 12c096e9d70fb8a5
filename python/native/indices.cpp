#include "indices.hpp"

#include <algorithm>
#include <bit>
#include <complex>
#include <cstring>
#include <stdexcept>
#include <string>
#include <vector>

#include "elements.hpp"

namespace transom::python {
namespace {

template <typename Number>
struct Add {
  static std::int64_t size() { return sizeof(Number); }
  static void merge(char *into, const char *from) {
    Number sum;
    Number term;
    std::memcpy(&sum, into, sizeof sum);
    std::memcpy(&term, from, sizeof term);
    sum += term;
    std::memcpy(into, &sum, sizeof sum);
  }
};

struct Replace {
  std::int64_t item_size;
  std::int64_t size() const { return item_size; }
  void merge(char *into, const char *from) const { std::memcpy(into, from, item_size); }
};

[[noreturn]] void fail_index(std::int64_t index, std::int64_t length) {
  throw std::out_of_range("index " + std::to_string(index) + " is out of bounds for " +
                          std::to_string(length) + " elements");
}

template <typename Operation>
std::int64_t merge(const IndexedValues &input, Operation operation, std::int64_t *indices,
                   char *values) {
  // An open-addressing table of positions in the output, counted from 1. It is kept sparse, so that
  // the branches below are predictable, and a short array needs no hashing at all.
  const auto length = static_cast<std::uint64_t>(input.length);
  const std::uint64_t capacity = std::bit_ceil(std::min(length, 4 * input.indices.size()) | 2);
  const int shift = 64 - std::countr_zero(capacity);
  constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;
  std::vector<std::uint32_t> table(capacity);
  std::uint32_t count = 0;
  const char *value = input.values;
  for (const std::int64_t given : input.indices) {
    const std::int64_t index = given < 0 ? given + input.length : given;
    const auto key = static_cast<std::uint64_t>(index);
    if (key >= length) fail_index(given, input.length);
    std::uint64_t slot = key;
    if (length > capacity) {
      slot = key * golden_ratio >> shift;
      while (table[slot] != 0 && indices[table[slot] - 1] != index)
        slot = (slot + 1) & (capacity - 1);
    }
    if (table[slot] == 0) {
      indices[count] = index;
      std::memcpy(values + count * operation.size(), value, operation.size());
      table[slot] = ++count;
    } else {
      operation.merge(values + (table[slot] - 1) * operation.size(), value);
    }
    value += input.value_stride;
  }
  return count;
}

}  // namespace

std::int64_t merge_repeats(const IndexedValues &input, char code, std::int64_t *indices,
                           char *values) {
  if (!std::in_range<std::int32_t>(input.indices.size())) {
    throw std::length_error("one call takes fewer than 2**31 indices");
  }
  const auto run = [&](auto operation) { return merge(input, operation, indices, values); };
  // Unsigned addition wraps around, and gives the same bits as signed addition would.
  const char kind = element_of(code).kind;
  switch (kind == 'i' || kind == 'u' ? code_of('u', input.item_size) : code) {
    case 'B':
      return run(Add<std::uint8_t>{});
    case 'H':
      return run(Add<std::uint16_t>{});
    case 'I':
      return run(Add<std::uint32_t>{});
    case 'L':
      return run(Add<std::uint64_t>{});
    case 'f':
      return run(Add<float>{});
    case 'd':
      return run(Add<double>{});
    case 'g':
      return run(Add<long double>{});
    case 'F':
      return run(Add<std::complex<float>>{});
    case 'D':
      return run(Add<std::complex<double>>{});
    case 'G':
      return run(Add<std::complex<long double>>{});
    case 0:
      return run(Replace{input.item_size});
    default:
      throw std::invalid_argument("these elements cannot be added");
  }
}

}  // namespace transom::python
