#include "datatype/external32.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "base/error.hpp"
#include "datatype/arithmetic.hpp"
#include "datatype/signature.hpp"
#include "datatype/transfer.hpp"

namespace transom::datatype {
namespace {

static_assert(std::endian::native == std::endian::little);

/// The numbers in a run of primitives: a complex number is two reals.
struct Numbers {
  Numbers(const Signature &primitive, std::int64_t primitives) {
    const int parts = is_complex(primitive.element) ? 2 : 1;
    count = primitives * parts;
    size = primitive.size / parts;
    external_size = primitive.external_size / parts;
    is_long_double = primitive.element == Element::long_double ||
                     primitive.element == Element::long_double_complex;
    is_signed = primitive.element <= Element::int128;
  }

  std::int64_t count;
  std::int64_t size;
  std::int64_t external_size;
  bool is_long_double;
  bool is_signed;
};

template <class To, class From>
void convert_in_place(std::byte *number) {
  static_assert(sizeof(To) == sizeof(From));
  From from;
  std::memcpy(&from, number, sizeof from);
  const auto to = static_cast<To>(from);
  std::memcpy(number, &to, sizeof to);
}

/// An integer that is narrower outside keeps its low bytes, so the others must say nothing more.
void require_fit(const Numbers &numbers, const std::byte *native) {
  const bool is_negative =
      numbers.is_signed && native[numbers.external_size - 1] >= std::byte{0x80};
  const auto is_filler = [=](std::byte byte) { return byte == std::byte(is_negative ? 0xff : 0); };
  if (std::all_of(native + numbers.external_size, native + numbers.size, is_filler)) return;
  fail(ErrorClass::conversion, "an integer of ", numbers.size, " bytes does not fit in the ",
       numbers.external_size, " that external32 gives its type: use one such as MPI_INT64_T");
}

void write_external(const Numbers &numbers, std::byte *native, std::byte *external) {
  if (numbers.is_long_double) convert_in_place<Quad, long double>(native);
  std::reverse_copy(native, native + numbers.external_size, external);
}

void read_external(const Numbers &numbers, std::byte *native, const std::byte *external) {
  std::reverse_copy(external, external + numbers.external_size, native);
  const bool is_negative = numbers.is_signed && external[0] >= std::byte{0x80};
  std::fill(native + numbers.external_size, native + numbers.size,
            is_negative ? std::byte{0xff} : std::byte{0});
  if (numbers.is_long_double) convert_in_place<long double, Quad>(native);
}

template <class Word>
void reverse_words(std::byte *to, const std::byte *from, std::int64_t count) {
  for (std::int64_t index = 0; index < count; ++index) {
    Word word = 0;
    std::memcpy(&word, from + index * sizeof word, sizeof word);
    word = static_cast<Word>(__builtin_bswap64(word) >> (64 - 8 * sizeof word));
    std::memcpy(to + index * sizeof word, &word, sizeof word);
  }
}

/// Converts a run in either direction, if its numbers differ only in their byte order.
bool try_reversing(const Numbers &numbers, std::byte *to, const std::byte *from) {
  if (numbers.size != numbers.external_size || numbers.size > 8) return false;
  if (numbers.size == 8) reverse_words<std::uint64_t>(to, from, numbers.count);
  if (numbers.size == 4) reverse_words<std::uint32_t>(to, from, numbers.count);
  if (numbers.size == 2) reverse_words<std::uint16_t>(to, from, numbers.count);
  if (numbers.size == 1) std::memcpy(to, from, numbers.count);
  return true;
}

void check_run(const Numbers &numbers, const std::byte *native, const std::byte * /*external*/) {
  for (std::int64_t index = 0; index < numbers.count; ++index) {
    require_fit(numbers, native + index * numbers.size);
  }
}

void write_run(const Numbers &numbers, std::byte *native, std::byte *external) {
  if (try_reversing(numbers, external, native)) return;
  for (std::int64_t index = 0; index < numbers.count; ++index) {
    write_external(numbers, native + index * numbers.size,
                   external + index * numbers.external_size);
  }
}

void read_run(const Numbers &numbers, std::byte *native, const std::byte *external) {
  if (try_reversing(numbers, native, external)) return;
  for (std::int64_t index = 0; index < numbers.count; ++index) {
    read_external(numbers, native + index * numbers.size, external + index * numbers.external_size);
  }
}

/// Some primitives of a buffer, and room for their packed bytes.
struct Stretch {
  Stretch(const Buffer &buffer, std::int64_t first, std::int64_t count)
      : signature(*buffer.type->map().signature),
        first(first),
        count(count),
        offset(bytes_of(signature, first)),
        bytes(bytes_of(signature, first + count) - offset),
        packed(bytes) {}

  template <class External, class Convert>
  void convert(External *external, Convert convert_run) const {
    std::byte *native = packed.data();
    for_each_run(signature, first, count, [&](const Signature &primitive, std::int64_t run) {
      convert_run(Numbers(primitive, run), native, external);
      native += run * primitive.size;
      external += run * primitive.external_size;
    });
  }

  const Signature &signature;
  std::int64_t first;
  std::int64_t count;
  std::int64_t offset;
  std::int64_t bytes;
  PooledBytes packed;
};

std::int64_t primitives_of(const Buffer &buffer) {
  return buffer.bytes() == 0 ? 0
                             : whole_primitives_in(*buffer.type->map().signature, buffer.bytes());
}

}  // namespace

std::int64_t external_size(const Datatype &type) {
  if (type.size() == 0) return 0;
  const Signature &signature = *type.map().signature;
  return type.size() / signature.size * signature.external_size;
}

void pack_external(const Buffer &from, std::byte *to) {
  pack_external(from, 0, primitives_of(from), to);
}

void unpack_external(const Buffer &to, const std::byte *from) {
  unpack_external(to, 0, primitives_of(to), from);
}

void pack_external(const Buffer &from, std::int64_t first, std::int64_t count, std::byte *to) {
  if (count == 0) return;
  const Stretch stretch(from, first, count);
  pack(from, stretch.offset, stretch.packed.data(), stretch.bytes);
  if (external_size(*from.type) < from.type->size()) stretch.convert(to, check_run);
  stretch.convert(to, write_run);
}

void unpack_external(const Buffer &to, std::int64_t first, std::int64_t count,
                     const std::byte *from) {
  if (count == 0) return;
  const Stretch stretch(to, first, count);
  stretch.convert(from, read_run);
  unpack(to, stretch.offset, stretch.packed.data(), stretch.bytes);
}

}  // namespace transom::datatype
