#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "datatype/element.hpp"
#include "datatype/layout.hpp"

namespace transom::datatype {

class Datatype;
struct Signature;

/// All that defines a type. It shares the layouts and signatures of the types it was made from.
struct TypeMap {
  Placed data;
  /// May be null if there is no data, or if the type is a mixture that another rank sent.
  std::shared_ptr<const Signature> signature;
  const Datatype *basic = nullptr;
  /// The bounds that resizing set, here or in a part. Without them the data decides.
  std::optional<Span> markers;
  /// Where the parts end with their own padding, if there is data and there are no markers.
  std::optional<std::int64_t> padded_end;
  /// A power of two.
  std::int64_t alignment = 1;
};

/// A type map. It does not change once committed, so threads share it freely.
class Datatype : public std::enable_shared_from_this<Datatype> {
 public:
  /// What sets a predefined type apart.
  struct Identity {
    const char *name;
    Element element;
    std::uint16_t operations;
    bool supports_compare_and_swap;
  };

  /// Fails if a bound or an extent does not fit in 64 bits.
  explicit Datatype(TypeMap &&map);
  Datatype(TypeMap map, const Identity &identity);
  Datatype(const Datatype &) = delete;
  Datatype &operator=(const Datatype &) = delete;

  /// The layout is compiled as the type is built, so this only allows its use.
  void commit() const;

  std::int64_t size() const { return size_; }
  std::int64_t extent() const { return extent_; }
  std::int64_t lower_bound() const { return lower_bound_; }
  std::int64_t true_lower_bound() const { return true_lower_bound_; }
  std::int64_t true_upper_bound() const { return true_upper_bound_; }

  bool is_predefined() const { return basic_ == this; }
  bool is_committed() const { return committed_; }
  /// Committed, and any count of it is count * size() bytes in order from the buffer's address.
  bool is_dense() const { return dense_; }

  /// The one predefined type that all of it is made of, pair types included; else null.
  const Datatype *basic() const { return basic_; }
  /// That of basic(), or none.
  Element element() const { return element_; }
  bool supports(Operation operation) const {
    return (operations_ >> static_cast<unsigned>(operation) & 1) != 0;
  }
  /// A predefined integer, logical or byte type of 1, 2, 4, 8 or 16 bytes.
  bool supports_compare_and_swap() const { return comparable_; }

  const TypeMap &map() const { return map_; }
  /// Unique in this process, never reused.
  std::uint64_t serial() const { return serial_; }
  /// For messages: "MPI_INT", or "a derived type of MPI_INT".
  std::string description() const;

 private:
  std::int64_t size_ = 0;
  const Datatype *basic_ = nullptr;
  std::uint16_t operations_ = 0;
  Element element_ = Element::none;
  mutable bool dense_ = false;
  mutable bool committed_ = false;
  bool comparable_ = false;
  std::int64_t extent_ = 0;
  std::int64_t lower_bound_ = 0;
  std::int64_t true_lower_bound_ = 0;
  std::int64_t true_upper_bound_ = 0;
  std::uint64_t serial_ = 0;
  const char *name_ = nullptr;
  TypeMap map_;
};

using DatatypePtr = std::shared_ptr<const Datatype>;

/// Room for a predefined type. It is filled as the library loads, and never destroyed, since a
/// program may call MPI from its own exit handlers.
union PredefinedSlot {
  constexpr PredefinedSlot() : empty() {}
  ~PredefinedSlot() {}

  char empty;
  Datatype type;
};

/// A predefined type's index is its handle in the standard ABI, less that of MPI_DATATYPE_NULL.
inline constexpr int predefined_index_limit = 0xec;
inline constexpr int byte_index = 0x47;
inline constexpr int uint64_index = 0x59;
inline constexpr int int64_index = 0x58;
[[gnu::visibility("hidden")]] extern PredefinedSlot predefined_slots[predefined_index_limit];

/// MPI_BYTE.
inline const Datatype &byte_type() { return predefined_slots[byte_index].type; }
/// MPI_INT64_T.
inline const Datatype &int64_type() { return predefined_slots[int64_index].type; }

/// A small number that names a predefined type in every process, and back (null if it names none).
inline int predefined_index(const Datatype &type) {
  return static_cast<int>(reinterpret_cast<const PredefinedSlot *>(&type) - predefined_slots);
}
const Datatype *predefined_at(int index);

}  // namespace transom::datatype
