#include "datatype/signature.hpp"

#include <utility>

#include "datatype/checked.hpp"
#include "datatype/release.hpp"

namespace transom::datatype {
namespace {

using Measure = std::int64_t Signature::*;

/// Measures in one unit a prefix of the stream that is given in another.
std::optional<std::int64_t> remeasure(const Signature *signature, std::int64_t amount, Measure from,
                                      Measure to) {
  std::int64_t result = 0;
  while (true) {
    result = checked_sum(result, checked_product(amount / signature->*from, signature->*to));
    amount %= signature->*from;
    if (amount == 0) return result;
    if (signature->parts.empty()) return std::nullopt;
    for (const Signature::Part &part : signature->parts) {
      signature = part.signature.get();
      if (amount < part.count * signature->*from) break;
      amount -= part.count * signature->*from;
      result = checked_sum(result, part.count * signature->*to);
    }
  }
}

}  // namespace

Signature::Signature(std::vector<Part> all_parts) : parts(std::move(all_parts)), primitives(0) {
  for (const Part &part : parts) {
    size = checked_sum(size, checked_product(part.count, part.signature->size));
    // Neither of these exceeds the size.
    external_size += part.count * part.signature->external_size;
    primitives += part.count * part.signature->primitives;
  }
}

Signature::~Signature() {
  for (Part &part : parts) release(std::move(part.signature));
}

std::optional<std::int64_t> primitives_in(const Signature &signature, std::int64_t bytes) {
  return remeasure(&signature, bytes, &Signature::size, &Signature::primitives);
}

std::int64_t bytes_of(const Signature &signature, std::int64_t primitives) {
  return remeasure(&signature, primitives, &Signature::primitives, &Signature::size).value_or(0);
}

void for_each_run(const Signature &signature, std::int64_t count,
                  FunctionRef<void(const Signature &, std::int64_t)> visit) {
  struct Frame {
    const Signature *signature;
    std::int64_t repeats;
    std::size_t next_part;
  };
  std::vector<Frame> stack{{&signature, count, 0}};
  while (!stack.empty()) {
    Frame &top = stack.back();
    if (top.repeats == 0) {
      stack.pop_back();
    } else if (top.signature->parts.empty()) {
      visit(*top.signature, std::exchange(top.repeats, 0));
    } else if (top.next_part == top.signature->parts.size()) {
      top.next_part = 0;
      --top.repeats;
    } else {
      const Signature::Part &part = top.signature->parts[top.next_part++];
      stack.push_back({part.signature.get(), part.count, 0});
    }
  }
}

}  // namespace transom::datatype
