#pragma once

#include <cstdint>
#include <utility>

#include "base/pool.hpp"

namespace transom::checker {

/// A counted pointer without atomic operations. One lock must guard all copies of it.
template <class Value>
class Shared {
 public:
  Shared() = default;
  Shared(const Shared &other) : box_(other.box_) {
    if (box_ != nullptr) ++box_->owners;
  }
  Shared(Shared &&other) noexcept : box_(std::exchange(other.box_, nullptr)) {}
  Shared &operator=(Shared other) noexcept {
    std::swap(box_, other.box_);
    return *this;
  }
  [[gnu::always_inline]] ~Shared() {
    if (box_ != nullptr && --box_->owners == 0) destroy(box_);
  }

  static Shared make(Value value) {
    Shared made;
    made.box_ = new Box{{}, std::move(value)};
    return made;
  }

  Value *get() const { return box_ != nullptr ? &box_->value : nullptr; }
  Value &operator*() const { return box_->value; }
  Value *operator->() const { return &box_->value; }
  explicit operator bool() const { return box_ != nullptr; }
  bool operator==(const Shared &) const = default;
  std::uint32_t owners() const { return box_->owners; }

 private:
  struct Box : Pooled {
    Value value;
    std::uint32_t owners = 1;
  };

  [[gnu::noinline]] static void destroy(Box *box) { delete box; }

  Box *box_ = nullptr;
};

/// A global that is never destroyed, since a program may call MPI from its own exit handlers.
template <class Value>
union Lasting {
  Lasting() : value() {}
  ~Lasting() {}

  Value *operator->() { return &value; }
  Value &operator*() { return value; }

  Value value;
};

/// Folds numbers into one that stands for them all.
template <class... Parts>
constexpr std::uint64_t mix(Parts... parts) {
  std::uint64_t hash = 0x243f6a8885a308d3;
  ((hash = (hash ^ static_cast<std::uint64_t>(parts)) * 0x9e3779b97f4a7c15, hash ^= hash >> 29),
   ...);
  return hash;
}

}  // namespace transom::checker
