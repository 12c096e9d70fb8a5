#pragma once

#include <cstring>

#include "foreign/translations.hpp"

// Temporaries that stand in for a pointer argument until its call has returned. A null pointer
// stays null, for libmpi_abi to ignore or refuse.
namespace transom::foreign {

enum class Direction { in, out, inout };

template <class Translation, Direction direction, class Foreign>
class One {
 public:
  using Standard = typename Translation::Standard;

  explicit One(Foreign *argument) : argument_(argument) {
    if (argument == nullptr) return;
    if constexpr (direction == Direction::out) {
      value_ = Translation::unwritten;
    } else {
      value_ = original_ = Translation::in(*argument);
    }
  }
  One(const One &) = delete;
  One &operator=(const One &) = delete;
  ~One() {
    if constexpr (direction != Direction::in) {
      if (argument_ != nullptr && (direction == Direction::out || has_changed())) {
        Translation::store(*argument_, value_);
      }
    }
  }

  operator Standard *() { return argument_ != nullptr ? &value_ : nullptr; }

 private:
  bool has_changed() const { return std::memcmp(&value_, &original_, sizeof(Standard)) != 0; }

  Foreign *argument_;
  Standard value_{};
  Standard original_{};
};

template <class Translation, Direction direction, class Foreign>
class Many {
 public:
  using Standard = typename Translation::Standard;

  [[gnu::noinline]] Many(Foreign *argument, MPI_Count count)
      : argument_(argument),
        count_(argument != nullptr ? count : 0),
        values_(count_ > local_count ? new Standard[count_] : local_) {
    for (MPI_Count i = 0; i < count_; ++i) {
      values_[i] =
          direction == Direction::out ? Translation::unwritten : Translation::in(argument[i]);
    }
  }
  Many(const Many &) = delete;
  Many &operator=(const Many &) = delete;
  [[gnu::noinline]] ~Many() {
    if constexpr (direction != Direction::in) {
      for (MPI_Count i = 0; i < count_; ++i) Translation::store(argument_[i], values_[i]);
    }
    if (values_ != local_) delete[] values_;
  }

  operator Standard *() { return argument_ != nullptr ? values_ : nullptr; }

 private:
  static constexpr MPI_Count local_count = 64;
  Foreign *argument_;
  MPI_Count count_;
  Standard *values_;
  Standard local_[local_count];
};

template <class Translation, Direction direction, class Foreign>
One<Translation, direction, Foreign> one(Foreign *argument) {
  return One<Translation, direction, Foreign>(argument);
}

template <class Translation, Direction direction, class Foreign>
Many<Translation, direction, Foreign> many(Foreign *argument, MPI_Count count) {
  return {argument, count};
}

inline int length_of(const int *length) { return length != nullptr ? *length : 0; }

}  // namespace transom::foreign
