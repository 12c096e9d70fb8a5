#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "base/function_ref.hpp"
#include "datatype/element.hpp"

namespace transom::datatype {

struct Signature;
using SignaturePtr = std::shared_ptr<const Signature>;

/// What the packed stream holds, with no regard to where it lies in memory. A type's stream is its
/// signature over and over, so only a mixture of types needs a new one.
struct Signature {
  struct Part {
    std::int64_t count;
    SignaturePtr signature;
  };

  /// One primitive: an integer, a real or a complex number.
  Signature(Element element, std::int64_t size, std::int64_t external_size)
      : element(element), size(size), external_size(external_size) {}
  explicit Signature(std::vector<Part> parts);
  Signature(const Signature &) = delete;
  Signature &operator=(const Signature &) = delete;
  ~Signature();

  /// Empty for a primitive.
  std::vector<Part> parts;
  Element element = Element::none;
  std::int64_t size = 0;
  /// In the external32 representation.
  std::int64_t external_size = 0;
  std::int64_t primitives = 1;
};

/// How many primitives the first bytes of the stream hold. Nothing if they end inside one.
std::optional<std::int64_t> primitives_in(const Signature &signature, std::int64_t bytes);
/// The same, leaving out one that they end inside.
std::int64_t whole_primitives_in(const Signature &signature, std::int64_t bytes);
/// The reverse.
std::int64_t bytes_of(const Signature &signature, std::int64_t primitives);

/// Visits `count` primitives of the stream from number `first` on, a run of one kind at a time.
void for_each_run(const Signature &signature, std::int64_t first, std::int64_t count,
                  FunctionRef<void(const Signature &primitive, std::int64_t count)> visit);

}  // namespace transom::datatype
