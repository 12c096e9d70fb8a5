#include "datatype/signature.hpp"

#include <algorithm>
#include <utility>

#include "datatype/checked.hpp"
#include "datatype/release.hpp"

namespace transom::datatype {
namespace {

using Measure = std::int64_t Signature::*;

struct Remeasured {
  std::int64_t amount;
  bool is_exact;
};

/// Measures in one unit a prefix of the stream that is given in another, in whole primitives.
Remeasured remeasure(const Signature *signature, std::int64_t amount, Measure from, Measure to) {
  std::int64_t result = 0;
  while (true) {
    result = checked_sum(result, checked_product(amount / signature->*from, signature->*to));
    amount %= signature->*from;
    if (amount == 0 || signature->parts.empty()) return {result, amount == 0};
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
  const Remeasured result = remeasure(&signature, bytes, &Signature::size, &Signature::primitives);
  return result.is_exact ? std::optional(result.amount) : std::nullopt;
}

std::int64_t whole_primitives_in(const Signature &signature, std::int64_t bytes) {
  return remeasure(&signature, bytes, &Signature::size, &Signature::primitives).amount;
}

std::int64_t bytes_of(const Signature &signature, std::int64_t primitives) {
  return remeasure(&signature, primitives, &Signature::primitives, &Signature::size).amount;
}

void for_each_run(const Signature &signature, std::int64_t first, std::int64_t count,
                  FunctionRef<void(const Signature &, std::int64_t)> visit) {
  struct Frame {
    const Signature *signature;
    std::int64_t repeats;
    std::size_t next_part;
  };
  std::vector<Frame> stack{{&signature, INT64_MAX, 0}};
  while (count > 0) {
    Frame &top = stack.back();
    if (first > 0 && top.next_part == 0) {
      const std::int64_t skipped = std::min(top.repeats, first / top.signature->primitives);
      top.repeats -= skipped;
      first -= skipped * top.signature->primitives;
    }
    if (top.repeats == 0) {
      stack.pop_back();
    } else if (top.signature->parts.empty()) {
      const std::int64_t run = std::min(count, std::exchange(top.repeats, 0));
      visit(*top.signature, run);
      count -= run;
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
