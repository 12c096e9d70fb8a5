#include "datatype/external32.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <vector>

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
void require_fit(const Numbers &numbers, const std::byte *native, const std::byte * /*external*/) {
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

template <class External, class Convert>
void convert_all(const Datatype &type, std::vector<std::byte> &packed, External *external,
                 Convert convert) {
  const Signature &signature = *type.map().signature;
  std::byte *native = packed.data();
  for_each_run(signature, std::ssize(packed) / signature.size,
               [&](const Signature &primitive, std::int64_t count) {
                 const Numbers numbers(primitive, count);
                 for (std::int64_t index = 0; index < numbers.count; ++index) {
                   convert(numbers, native, external);
                   native += numbers.size;
                   external += numbers.external_size;
                 }
               });
}

}  // namespace

std::int64_t external_size(const Datatype &type) {
  if (type.size() == 0) return 0;
  const Signature &signature = *type.map().signature;
  return type.size() / signature.size * signature.external_size;
}

void pack_external(const Buffer &from, std::byte *to) {
  if (from.bytes() == 0) return;
  std::vector<std::byte> packed(from.bytes());
  pack(from, 0, packed.data(), from.bytes());
  if (external_size(*from.type) < from.type->size())
    convert_all(*from.type, packed, to, require_fit);
  convert_all(*from.type, packed, to, write_external);
}

void unpack_external(const Buffer &to, const std::byte *from) {
  if (to.bytes() == 0) return;
  std::vector<std::byte> packed(to.bytes());
  convert_all(*to.type, packed, from, read_external);
  unpack(to, 0, packed.data(), to.bytes());
}

}  // namespace transom::datatype
