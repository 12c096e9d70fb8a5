#include "wide/arguments.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cinttypes>
#include <cstring>
#include <utility>

#include "stubs/errors.hpp"
#include "stubs/sentinels.hpp"

namespace transom::fortran {
namespace {

/// Null if the array is the program's own.
int *narrow_sentinel(const Wide *array) {
  if (distance(transom_statuses_, array) < sizeof transom_statuses_)
    return reinterpret_cast<int *>(transom_statuses_);
  const std::uintptr_t offset = distance(transom_arrays_, array);
  return offset < sizeof transom_arrays_ ? &transom_arrays_[offset / sizeof(Wide)] : nullptr;
}

/// C gives these callbacks no state of ours, so each procedure takes one of a fixed set of twins.
template <auto adapter>
class Twins;

template <class... Arguments, void (*adapter)(Procedure *, Arguments...)>
class Twins<adapter> {
 public:
  static Procedure *of(Procedure *procedure) {
    static const auto twins = list(std::make_index_sequence<kCapacity>());
    for (std::size_t i = 0; i < kCapacity; ++i) {
      Procedure *taken = nullptr;
      if (procedures_[i].compare_exchange_strong(taken, procedure) || taken == procedure)
        return twins[i];
    }
    refuse(MPI_ERR_OTHER,
           "a program with 8-byte integers may use at most %zu different procedures as such a "
           "callback",
           kCapacity);
  }

 private:
  static constexpr std::size_t kCapacity = 64;

  template <std::size_t index>
  static void twin(Arguments... arguments) {
    adapter(procedures_[index], arguments...);
  }

  template <std::size_t... indices>
  static std::array<Procedure *, kCapacity> list(std::index_sequence<indices...>) {
    return {reinterpret_cast<Procedure *>(&twin<indices>)...};
  }

  static inline std::array<std::atomic<Procedure *>, kCapacity> procedures_;
};

void call_error_handler(Procedure *handler, const int *owner, int *code) {
  Wide wide_owner = *owner;
  Wide wide_code = *code;
  reinterpret_cast<void (*)(Wide *, Wide *)>(handler)(&wide_owner, &wide_code);
  *code = static_cast<int>(wide_code);
}

void call_query(Procedure *query, MPI_Aint *extra_state, int *status, Wide *ierror) {
  std::array<Wide, MPI_F_STATUS_SIZE> wide;
  std::copy_n(status, wide.size(), wide.begin());
  reinterpret_cast<void (*)(MPI_Aint *, Wide *, Wide *)>(query)(extra_state, wide.data(), ierror);
  std::ranges::transform(wide, status, [](Wide field) { return static_cast<int>(field); });
}

}  // namespace

void refuse_narrowing(Wide value, const char *name) {
  refuse(MPI_ERR_VALUE_TOO_LARGE, "%s holds %" PRId64 ", but MPI takes a 4-byte integer there",
         name, value);
}

NarrowArray::NarrowArray(Wide *array, Wide length, const char *name)
    : array_(array), length_(std::max<Wide>(length, 0)) {
  if (int *sentinel = narrow_sentinel(array)) {
    data_ = sentinel;
    length_ = 0;
  }
  for (Wide i = 0; name != nullptr && i < length_; ++i) narrowed(array[i], name);
  if (length_ > kLocal) data_ = allocated_ = new int[length_];
  for (Wide i = 0; i < length_; ++i) data_[i] = static_cast<int>(array[i]);
}

void NarrowArray::copy_back() const { std::copy_n(data_, length_, array_); }

Wide sum_of(const Wide *array, Wide length) {
  Wide sum = 0;
  for (Wide i = 0; i < length; ++i) sum += std::clamp<Wide>(array[i], 0, INT32_MAX);
  return sum;
}

int *narrow_error_codes(Wide *codes) {
  int *sentinel = narrow_sentinel(codes);
  return sentinel != nullptr ? sentinel : reinterpret_cast<int *>(codes);
}

void widen_error_codes(Wide *codes, Wide length) {
  if (narrow_sentinel(codes) != nullptr) return;
  for (Wide i = length - 1; i >= 0; --i) {
    int code = 0;
    std::memcpy(&code, reinterpret_cast<char *>(codes) + i * sizeof code, sizeof code);
    codes[i] = code;
  }
}

Procedure *narrow_error_handler(Procedure *handler) {
  return Twins<call_error_handler>::of(handler);
}

Procedure *narrow_query(Procedure *query) { return Twins<call_query>::of(query); }

}  // namespace transom::fortran
