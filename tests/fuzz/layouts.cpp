#include <vector>

#include "datatype/encoding.hpp"
#include "datatype/transfer.hpp"
#include "fuzzer.hpp"

using namespace transom::datatype;

/// A decoded type must stay inside the bounds that it reports: the memory here is exactly those.
void try_input(std::string_view input) {
  constexpr std::int64_t largest = 1 << 16;
  const DatatypePtr type = decode(std::as_bytes(std::span(input)));
  require(decode(encode(*type))->size() == type->size());
  const Span span = span_of(*type, 2);
  if (type->size() == 0 || type->size() > largest || span.first < -largest || span.end > largest)
    return;

  std::vector<std::byte> memory(span.end - span.first);
  std::vector<std::byte> packed(2 * type->size());
  const Buffer buffer(memory.data() - span.first, 2, *type);
  pack(buffer, 0, packed.data(), buffer.bytes());
  unpack(buffer, 1, packed.data(), buffer.bytes() - 1);
  if (type->supports(Operation::sum))
    reduce_packed(Operation::sum, buffer, 0, packed.data(), buffer.bytes());
}
