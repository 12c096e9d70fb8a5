#pragma once

#include "c/arguments.hpp"
#include "c/one_sided/transfers.hpp"
#include "c/one_sided/win_object.hpp"
#include "c/requests/request_object.hpp"
#include "rma/dense.hpp"

// The calls that are compiled into their entry points. Each tries the core's fast path, and leaves
// all else to the general one.
namespace transom::shim {

inline bool is_same_run(MPI_Count count, const DatatypeObject &datatype,
                        const TargetBuffer &target) {
  return count == target.count && &datatype == &target.datatype;
}

inline rma::dense::Run run_in(const TargetBuffer &target) {
  return {target.rank, target.displacement, target.count, target.datatype.type()};
}

[[gnu::always_inline]] inline bool try_put(const void *origin, MPI_Count count,
                                           const DatatypeObject &datatype,
                                           const TargetBuffer &target, WinObject &win) {
  return is_same_run(count, datatype, target) &&
         rma::dense::put(win.window, run_in(target), origin);
}

[[gnu::always_inline]] inline bool try_get(void *origin, MPI_Count count,
                                           const DatatypeObject &datatype,
                                           const TargetBuffer &target, WinObject &win) {
  return is_same_run(count, datatype, target) &&
         rma::dense::get(win.window, run_in(target), origin);
}

[[gnu::always_inline]] inline bool try_accumulate(const void *origin, MPI_Count count,
                                                  const DatatypeObject &datatype,
                                                  const TargetBuffer &target, const OpObject &op,
                                                  WinObject &win) {
  return is_same_run(count, datatype, target) && op.is_predefined &&
         op.operation != datatype::Operation::no_op &&
         rma::dense::accumulate(win.window, run_in(target), origin, nullptr, op.operation);
}

[[gnu::always_inline]] inline bool try_fetch(const void *origin, void *result,
                                             const TargetBuffer &target, const OpObject &op,
                                             WinObject &win) {
  return op.is_predefined && rma::dense::is_address(result) &&
         rma::dense::accumulate(win.window, run_in(target), origin, result, op.operation);
}

[[gnu::always_inline]] inline bool try_get_accumulate(const void *origin, MPI_Count count,
                                                      MPI_Datatype datatype, void *result,
                                                      MPI_Count result_count,
                                                      const DatatypeObject &result_datatype,
                                                      const TargetBuffer &target,
                                                      const OpObject &op, WinObject &win) {
  return is_same_run(result_count, result_datatype, target) &&
         (op.operation == datatype::Operation::no_op ||
          (count == target.count && datatype == target.datatype.permanent_handle)) &&
         try_fetch(origin, result, target, op, win);
}

[[gnu::always_inline]] inline void put(const void *origin, MPI_Count count,
                                       DatatypeObject &datatype, int rank, MPI_Aint displacement,
                                       MPI_Count target_count, DatatypeObject &target_datatype,
                                       WinObject &win) {
  const TargetBuffer target{rank, displacement, target_count, target_datatype};
  if (try_put(origin, count, datatype, target, win)) [[likely]]
    return;
  win.window.issue(describe_put(origin, count, datatype, target));
}

[[gnu::always_inline]] inline void rput(const void *origin, MPI_Count count,
                                        DatatypeObject &datatype, int rank, MPI_Aint displacement,
                                        MPI_Count target_count, DatatypeObject &target_datatype,
                                        WinObject &win, MPI_Request *request) {
  const TargetBuffer target{rank, displacement, target_count, target_datatype};
  *request =
      try_put(origin, count, datatype, target, win)
          ? completed_request()
          : request_for(win.window.issue(describe_put(origin, count, datatype, target), true));
}

[[gnu::always_inline]] inline void get(void *origin, MPI_Count count, DatatypeObject &datatype,
                                       int rank, MPI_Aint displacement, MPI_Count target_count,
                                       DatatypeObject &target_datatype, WinObject &win) {
  const TargetBuffer target{rank, displacement, target_count, target_datatype};
  if (try_get(origin, count, datatype, target, win)) [[likely]]
    return;
  win.window.issue(describe_get(origin, count, datatype, target));
}

[[gnu::always_inline]] inline void rget(void *origin, MPI_Count count, DatatypeObject &datatype,
                                        int rank, MPI_Aint displacement, MPI_Count target_count,
                                        DatatypeObject &target_datatype, WinObject &win,
                                        MPI_Request *request) {
  const TargetBuffer target{rank, displacement, target_count, target_datatype};
  *request =
      try_get(origin, count, datatype, target, win)
          ? completed_request()
          : request_for(win.window.issue(describe_get(origin, count, datatype, target), true));
}

[[gnu::always_inline]] inline void accumulate(const void *origin, MPI_Count count,
                                              DatatypeObject &datatype, int rank,
                                              MPI_Aint displacement, MPI_Count target_count,
                                              DatatypeObject &target_datatype, OpObject &op,
                                              WinObject &win) {
  const TargetBuffer target{rank, displacement, target_count, target_datatype};
  if (try_accumulate(origin, count, datatype, target, op, win)) [[likely]]
    return;
  win.window.issue(describe_accumulate(origin, count, datatype, target, op));
}

[[gnu::always_inline]] inline void raccumulate(const void *origin, MPI_Count count,
                                               DatatypeObject &datatype, int rank,
                                               MPI_Aint displacement, MPI_Count target_count,
                                               DatatypeObject &target_datatype, OpObject &op,
                                               WinObject &win, MPI_Request *request) {
  const TargetBuffer target{rank, displacement, target_count, target_datatype};
  *request = try_accumulate(origin, count, datatype, target, op, win)
                 ? completed_request()
                 : request_for(win.window.issue(
                       describe_accumulate(origin, count, datatype, target, op), true));
}

[[gnu::always_inline]] inline void get_accumulate(
    const void *origin, MPI_Count count, MPI_Datatype datatype, void *result,
    MPI_Count result_count, DatatypeObject &result_datatype, int rank, MPI_Aint displacement,
    MPI_Count target_count, DatatypeObject &target_datatype, OpObject &op, WinObject &win) {
  const TargetBuffer target{rank, displacement, target_count, target_datatype};
  if (try_get_accumulate(origin, count, datatype, result, result_count, result_datatype, target, op,
                         win)) [[likely]]
    return;
  win.window.issue(describe_get_accumulate(origin, count, datatype, result, result_count,
                                           result_datatype, target, op));
}

[[gnu::always_inline]] inline void rget_accumulate(const void *origin, MPI_Count count,
                                                   MPI_Datatype datatype, void *result,
                                                   MPI_Count result_count,
                                                   DatatypeObject &result_datatype, int rank,
                                                   MPI_Aint displacement, MPI_Count target_count,
                                                   DatatypeObject &target_datatype, OpObject &op,
                                                   WinObject &win, MPI_Request *request) {
  const TargetBuffer target{rank, displacement, target_count, target_datatype};
  *request = try_get_accumulate(origin, count, datatype, result, result_count, result_datatype,
                                target, op, win)
                 ? completed_request()
                 : request_for(win.window.issue(
                       describe_get_accumulate(origin, count, datatype, result, result_count,
                                               result_datatype, target, op),
                       true));
}

[[gnu::always_inline]] inline void fetch_and_op(const void *origin, void *result,
                                                DatatypeObject &datatype, int rank,
                                                MPI_Aint displacement, OpObject &op,
                                                WinObject &win) {
  const TargetBuffer target{rank, displacement, 1, datatype};
  if (try_fetch(origin, result, target, op, win)) [[likely]]
    return;
  win.window.issue(describe_fetch_and_op(origin, result, target, op));
}

[[gnu::always_inline]] inline void compare_and_swap(const void *origin, const void *compare,
                                                    void *result, DatatypeObject &datatype,
                                                    int rank, MPI_Aint displacement,
                                                    WinObject &win) {
  const TargetBuffer target{rank, displacement, 1, datatype};
  if (rma::dense::compare_and_swap(win.window, run_in(target), origin, compare, result)) [[likely]]
    return;
  win.window.issue(describe_compare_and_swap(origin, compare, result, target));
}

/// Programs pass one call's assertions to another, and other libraries let them.
inline void check_assertions(int assertions) {
  constexpr int known = MPI_MODE_NOCHECK | MPI_MODE_NOPRECEDE | MPI_MODE_NOPUT | MPI_MODE_NOSTORE |
                        MPI_MODE_NOSUCCEED;
  if ((assertions & ~known) != 0) [[unlikely]] {
    fail(ErrorClass::assertion, "assert is ", assertions,
         ", which is no combination of a window's MPI_MODE_ constants");
  }
}

inline void win_lock(int lock_type, int rank, int assertions, WinObject &win) {
  if (lock_type != MPI_LOCK_EXCLUSIVE && lock_type != MPI_LOCK_SHARED) [[unlikely]] {
    fail(ErrorClass::locktype, "lock_type is ", lock_type,
         ", but must be MPI_LOCK_EXCLUSIVE or MPI_LOCK_SHARED");
  }
  check_assertions(assertions);
  win.window.lock(
      lock_type == MPI_LOCK_EXCLUSIVE ? rma::LockKind::exclusive : rma::LockKind::shared, rank,
      (assertions & MPI_MODE_NOCHECK) != 0);
}

inline void win_unlock(int rank, WinObject &win) { win.window.unlock(rank); }

inline void win_flush(int rank, WinObject &win) {
  win.window.flush(rank, rma::Window::Completion::remote);
}

inline void win_flush_local(int rank, WinObject &win) {
  win.window.flush(rank, rma::Window::Completion::local);
}

}  // namespace transom::shim
