#include "indices.hpp"

#include <algorithm>
#include <bit>
#include <complex>
#include <cstring>
#include <span>

#include "blocking.hpp"
#include "bytes.hpp"

namespace transom::python {
namespace {

struct IndexedValues {
  std::span<const std::int64_t> indices;  // each from -length to length - 1
  const char *values;
  std::int64_t value_stride;  // in bytes; 0 repeats one value
  std::int64_t length;
};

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
    if (key >= length) {
      throw std::out_of_range("index " + std::to_string(given) + " is out of bounds for " +
                              std::to_string(length) + " elements");
    }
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

std::int64_t merge_repeats(py::handle indices, py::handle values, std::int64_t item_size,
                           std::int64_t length, py::handle out_indices, py::handle out_values,
                           bool adds) {
  const Bytes keys(indices, "indices", Access::read), items(values, "values", Access::read);
  const Bytes merged_keys(out_indices, "out_indices", Access::write);
  const Bytes merged_items(out_values, "out_values", Access::write);
  const std::span all(reinterpret_cast<std::int64_t *>(keys.address), keys.size / 8);
  if (all.size() > INT32_MAX) throw py::value_error("one call takes fewer than 2**31 indices");
  const IndexedValues input{all, items.address, items.size == item_size ? 0 : item_size, length};
  const auto run = [&](auto operation) {
    auto *const distinct = reinterpret_cast<std::int64_t *>(merged_keys.address);
    return merge(input, operation, distinct, merged_items.address);
  };
  const ReleasedGil released(is_slow(keys.size));
  if (!adds) return run(Replace{item_size});
  // Unsigned addition wraps around, and gives the same bits as signed addition would.
  const char kind = element_of(items.code).kind;
  const char code = kind == 'i' || kind == 'u' ? code_of('u', item_size) : items.code;
  if (code == 'B') return run(Add<std::uint8_t>{});
  if (code == 'H') return run(Add<std::uint16_t>{});
  if (code == 'I') return run(Add<std::uint32_t>{});
  if (code == 'L') return run(Add<std::uint64_t>{});
  if (code == 'f') return run(Add<float>{});
  if (code == 'd') return run(Add<double>{});
  if (code == 'g') return run(Add<long double>{});
  if (code == 'F') return run(Add<std::complex<float>>{});
  if (code == 'D') return run(Add<std::complex<double>>{});
  if (code == 'G') return run(Add<std::complex<long double>>{});
  throw py::type_error("these elements cannot be added");
}

}  // namespace transom::python
