#include "rma/accumulate.hpp"

#include <vector>

#include "datatype/transfer.hpp"

namespace transom::rma {

[[gnu::flatten]] void fetch_and_reduce_any_layouts(const Accumulate &accumulate) {
  const auto &[target, touched, operation, given, result, fetched_bytes, compare, offset] =
      accumulate;
  const std::int64_t bytes = given.bytes();
  datatype::Buffer operand = given;
  std::vector<std::byte> saved;
  if (bytes != 0 && fetched_bytes != 0 && given.address == result.address &&
      given.address != nullptr) {
    // The standard forbids it, but other libraries let one buffer be both origin and result.
    saved.resize(bytes);
    datatype::pack(given, 0, saved.data(), bytes);
    operand = {saved.data(), bytes};
  }
  if (fetched_bytes != 0 && result.type->is_dense()) {
    datatype::pack(target, offset, result.address, fetched_bytes);
  } else if (fetched_bytes != 0) {
    datatype::copy(result, target, fetched_bytes);
  }
  if (bytes != 0 && (offset != 0 || operand.type->basic() != target.type->basic()) &&
      operand.type->is_dense()) {
    datatype::reduce_packed(operation, target, offset, operand.address, bytes);
  } else if (bytes != 0) {
    datatype::reduce(operation, target, operand, bytes);
  }
}

}  // namespace transom::rma
