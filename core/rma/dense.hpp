#pragma once

#include "datatype/kernels.hpp"
#include "rma/accumulate.hpp"
#include "rma/window.hpp"

// The fast paths: one run of bytes on the mapped route. Each returns false, having done nothing, if
// the transfer is anything else or is at fault. Window::issue() then deals with it.
namespace transom::rma::dense {

/// Each fast path is compiled twice, so that the commonest transfers pay nothing for the others.
enum class Tier {
  /// A predefined type, 4 or 8 bytes in all, and for an accumulate one element that needs no
  /// kernel.
  word,
  run,
};

/// `count` instances of one type at both ends.
template <Tier tier>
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

template <Tier tier, class Access>
[[gnu::always_inline]] inline bool try_run(Window &window, const Run<tier> &run, Access access) {
  std::int64_t bytes = 0;
  if (!run.type.is_dense() || __builtin_mul_overflow(run.count, run.type.size(), &bytes))
      [[unlikely]]
    return false;
  if constexpr (tier == Tier::word) {
    if (bytes == 8) [[likely]]
      return window.try_mapped(run.rank, run.displacement, 8, access);
    return bytes == 4 && window.try_mapped(run.rank, run.displacement, 4, access);
  }
  return LIKELY(static_cast<std::uint64_t>(bytes - 1) < longest_run) &&
         window.try_mapped_in_any_epoch(run.rank, run.displacement, bytes, access);
}

template <Tier tier>
[[gnu::always_inline]] inline bool put(Window &window, const Run<tier> &run, const void *origin) {
  return LIKELY(is_address(origin)) &&
         try_run(window, run, [&](std::byte *target, Range touched, Control &) {
           this_thread.has_stored = true;
           datatype::copy_bytes(target, origin, touched.size());
           return true;
         });
}

template <Tier tier>
[[gnu::always_inline]] inline bool get(Window &window, const Run<tier> &run, void *origin) {
  return LIKELY(is_address(origin)) &&
         try_run(window, run, [&](std::byte *target, Range touched, Control &) {
           this_thread.last_read = target;
           datatype::copy_bytes(origin, target, touched.size());
           return true;
         });
}

template <Tier tier>
[[gnu::always_inline]] inline bool try_atomically(Window &window, const Run<tier> &run,
                                                  datatype::Operation operation, const void *origin,
                                                  void *result, const void *compare) {
  if (tier == Tier::word ? run.count != 1 || !needs_no_kernel(run.type.element(), operation)
                         : !run.type.is_predefined()) [[unlikely]]
    return false;
  return LIKELY(!window.leaves_to_adapter(run.type)) &&
         try_run(
             window, run,
             [&](std::byte * target, Range touched, Control & control)
                 __attribute__((always_inline)) {
                   const Accumulate accumulate{run.at(target), touched,        operation,
                                               run.at(origin), run.at(result), touched.size(),
                                               compare};
                   if constexpr (tier == Tier::word)
                     return try_apply_lock_free<Layouts::one_run>(accumulate, control.stripes);
                   apply<Layouts::one_run>(accumulate, control.stripes);
                   return true;
                 });
}

/// MPI_MINLOC or MPI_MAXLOC on pairs with padding, which their kernels step over.
template <Tier tier>
[[gnu::always_inline]] inline bool try_on_padded_pairs(Window &window, const Run<tier> &run,
                                                       datatype::Operation operation,
                                                       const void *origin) {
  if (!run.type.is_predefined() || operation >= datatype::Operation::replace ||
      static_cast<std::uint64_t>(run.count - 1) >= longest_run) {
    return false;
  }
  const std::int64_t bytes = (run.count - 1) * run.type.extent() + run.type.true_upper_bound();
  return window.try_mapped_in_any_epoch(
      run.rank, run.displacement, bytes, [&](std::byte *target, Range touched, Control &control) {
        apply<Layouts::one_run>(
            {run.at(target), touched, operation, run.at(origin), run.at(nullptr), 0},
            control.stripes);
        return true;
      });
}

/// The result is null if nothing is fetched.
template <Tier tier>
[[gnu::always_inline]] inline bool accumulate(Window &window, const Run<tier> &run,
                                              const void *origin, void *result,
                                              datatype::Operation operation) {
  return LIKELY(run.type.supports(operation) &&
                (is_address(origin) || operation == datatype::Operation::no_op) &&
                origin != result) &&
         (tier == Tier::run && !run.type.is_dense() && result == nullptr
              ? try_on_padded_pairs(window, run, operation, origin)
              : try_atomically(window, run, operation, origin, result, nullptr));
}

template <Tier tier>
[[gnu::always_inline]] inline bool compare_and_swap(Window &window, const Run<tier> &run,
                                                    const void *origin, const void *compare,
                                                    void *result) {
  return LIKELY(run.type.supports_compare_and_swap() && is_address(origin) && is_address(compare) &&
                is_address(result)) &&
         try_atomically(window, run, datatype::Operation::replace, origin, result, compare);
}

}  // namespace transom::rma::dense
