#pragma once

#include "datatype/kernels.hpp"
#include "rma/accumulate.hpp"
#include "rma/window.hpp"

// The fast paths: one run of bytes on the mapped route. Each returns false, having done nothing, if
// the transfer is anything else or is at fault. Window::issue() then deals with it.
namespace transom::rma::dense {

/// `count` instances of one type at both ends.
struct Run {
  int rank;
  std::int64_t displacement;
  std::int64_t count;
  const datatype::Datatype &type;

  datatype::Buffer at(const void *address) const { return {address, count, type}; }
};

/// Longer runs take the general path, whose copies may bypass the cache.
inline constexpr std::int64_t longest_run = 256 << 10;

/// Null and MPI_IN_PLACE are not.
inline bool is_address(const void *pointer) { return transom::address_of(pointer) > 1; }

template <class Access>
[[gnu::always_inline]] inline bool try_run(Window &window, const Run &run, Access access) {
  std::int64_t bytes = 0;
  if (!run.type.is_dense() || __builtin_mul_overflow(run.count, run.type.size(), &bytes) ||
      static_cast<std::uint64_t>(bytes - 1) >= longest_run) {
    return false;
  }
  return window.try_mapped(run.rank, run.displacement, bytes, access);
}

[[gnu::always_inline]] inline bool put(Window &window, const Run &run, const void *origin) {
  return is_address(origin) &&
         try_run(window, run, [&](std::byte *target, Range touched, Control &) {
           this_thread.has_stored = true;
           datatype::copy_bytes(target, origin, touched.size());
         });
}

[[gnu::always_inline]] inline bool get(Window &window, const Run &run, void *origin) {
  return is_address(origin) &&
         try_run(window, run, [&](std::byte *target, Range touched, Control &) {
           this_thread.last_read = target;
           datatype::copy_bytes(origin, target, touched.size());
         });
}

[[gnu::always_inline]] inline bool try_atomically(Window &window, const Run &run,
                                                  datatype::Operation operation, const void *origin,
                                                  void *result, const void *compare) {
  return run.type.is_predefined() && !window.leaves_to_adapter(run.type) &&
         try_run(window, run, [&](std::byte *target, Range touched, Control &control) {
           apply<Layouts::one_run>({run.at(target), touched, operation, run.at(origin),
                                    run.at(result), touched.size(), compare},
                                   control.stripes);
         });
}

/// The result is null if nothing is fetched.
[[gnu::always_inline]] inline bool accumulate(Window &window, const Run &run, const void *origin,
                                              void *result, datatype::Operation operation) {
  return run.type.supports(operation) &&
         (is_address(origin) || operation == datatype::Operation::no_op) && origin != result &&
         try_atomically(window, run, operation, origin, result, nullptr);
}

[[gnu::always_inline]] inline bool compare_and_swap(Window &window, const Run &run,
                                                    const void *origin, const void *compare,
                                                    void *result) {
  return run.type.supports_compare_and_swap() && is_address(origin) && compare != nullptr &&
         is_address(compare) && is_address(result) &&
         try_atomically(window, run, datatype::Operation::replace, origin, result, compare);
}

}  // namespace transom::rma::dense
