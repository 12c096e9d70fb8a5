#pragma once

#include "c/datatypes/datatype_object.hpp"
#include "c/one_sided/win_object.hpp"
#include "c/operations/op_object.hpp"
#include "c/requests/request_object.hpp"
#include "rma/dense.hpp"

// The common case of each time-critical call, compiled into its entry point. Each makes every
// check, but on any doubt returns false, having done nothing, and the general form takes over.
namespace transom::shim::shortcut {

using rma::dense::Run;
using rma::dense::Tier;

/// A word's type is found by its handle's value alone. A gap among those has a type that is not
/// dense.
template <Tier tier>
const datatype::Datatype *find_type(MPI_Datatype datatype) {
  if constexpr (tier == Tier::word) {
    const std::uintptr_t index = number_of(datatype) - number_of(MPI_DATATYPE_NULL);
    if (index >= datatype::predefined_index_limit) [[unlikely]]
      return nullptr;
    return &datatype::predefined_slots[index].type;
  }
  const DatatypeObject *object = find_quickly(datatype);
  return object != nullptr ? &object->type() : nullptr;
}

/// Calls `attempt(window, run)` if both handles are live.
template <Tier tier, class Attempt>
bool on_run(MPI_Win win, int rank, MPI_Aint displacement, MPI_Count count, MPI_Datatype datatype,
            Attempt attempt) {
  const datatype::Datatype *type = find_type<tier>(datatype);
  if (type == nullptr) return false;
  WinObject *object = find_quickly(win);
  return object != nullptr && attempt(object->window, Run<tier>{rank, displacement, count, *type});
}

template <Tier tier>
bool put(const void *origin, MPI_Count count, MPI_Datatype datatype, int rank,
         MPI_Aint displacement, MPI_Count target_count, MPI_Datatype target_datatype, MPI_Win win) {
  return LIKELY(count == target_count && datatype == target_datatype) &&
         on_run<tier>(win, rank, displacement, count, datatype,
                      [&](rma::Window &window, const Run<tier> &run) {
                        return rma::dense::put(window, run, origin);
                      });
}

template <Tier tier>
bool get(void *origin, MPI_Count count, MPI_Datatype datatype, int rank, MPI_Aint displacement,
         MPI_Count target_count, MPI_Datatype target_datatype, MPI_Win win) {
  return LIKELY(count == target_count && datatype == target_datatype) &&
         on_run<tier>(win, rank, displacement, count, datatype,
                      [&](rma::Window &window, const Run<tier> &run) {
                        return rma::dense::get(window, run, origin);
                      });
}

/// The result is null if nothing is fetched.
template <Tier tier>
bool combine(const void *origin, void *result, MPI_Count count, MPI_Datatype datatype, int rank,
             MPI_Aint displacement, MPI_Op op, MPI_Win win) {
  const auto attempt = [&](datatype::Operation operation) {
    return on_run<tier>(win, rank, displacement, count, datatype,
                        [&](rma::Window &window, const Run<tier> &run) {
                          return rma::dense::accumulate(window, run, origin, result, operation);
                        });
  };
  if constexpr (tier == Tier::word) {
    if (op == MPI_SUM) [[likely]]
      return attempt(datatype::Operation::sum);
    return op == MPI_REPLACE ? attempt(datatype::Operation::replace)
                             : op == MPI_NO_OP && attempt(datatype::Operation::no_op);
  }
  const OpObject *object = find_quickly(op);
  return LIKELY(object != nullptr && object->is_predefined) && attempt(object->operation);
}

template <Tier tier>
bool accumulate(const void *origin, MPI_Count count, MPI_Datatype datatype, int rank,
                MPI_Aint displacement, MPI_Count target_count, MPI_Datatype target_datatype,
                MPI_Op op, MPI_Win win) {
  return LIKELY(count == target_count && datatype == target_datatype && op != MPI_NO_OP) &&
         combine<tier>(origin, nullptr, count, datatype, rank, displacement, op, win);
}

template <Tier tier>
bool get_accumulate(const void *origin, MPI_Count count, MPI_Datatype datatype, void *result,
                    MPI_Count result_count, MPI_Datatype result_datatype, int rank,
                    MPI_Aint displacement, MPI_Count target_count, MPI_Datatype target_datatype,
                    MPI_Op op, MPI_Win win) {
  return result_count == target_count && result_datatype == target_datatype &&
         (op == MPI_NO_OP || (count == target_count && datatype == target_datatype)) &&
         rma::dense::is_address(result) &&
         combine<tier>(origin, result, target_count, target_datatype, rank, displacement, op, win);
}

template <Tier tier>
bool fetch_and_op(const void *origin, void *result, MPI_Datatype datatype, int rank,
                  MPI_Aint displacement, MPI_Op op, MPI_Win win) {
  return LIKELY(rma::dense::is_address(result)) &&
         combine<tier>(origin, result, 1, datatype, rank, displacement, op, win);
}

template <Tier tier>
bool compare_and_swap(const void *origin, const void *compare, void *result, MPI_Datatype datatype,
                      int rank, MPI_Aint displacement, MPI_Win win) {
  return on_run<tier>(win, rank, displacement, 1, datatype,
                      [&](rma::Window &window, const Run<tier> &run) {
                        return rma::dense::compare_and_swap(window, run, origin, compare, result);
                      });
}

/// The request form of a transfer.
template <auto transfer, class... Arguments>
bool with_request(MPI_Request *request, Arguments... arguments) {
  if (request == nullptr || !transfer(arguments...)) return false;
  *request = completed_request();
  return true;
}

template <Tier tier>
bool rput(const void *origin, MPI_Count count, MPI_Datatype datatype, int rank,
          MPI_Aint displacement, MPI_Count target_count, MPI_Datatype target_datatype, MPI_Win win,
          MPI_Request *request) {
  return with_request<put<tier>>(request, origin, count, datatype, rank, displacement, target_count,
                                 target_datatype, win);
}

template <Tier tier>
bool rget(void *origin, MPI_Count count, MPI_Datatype datatype, int rank, MPI_Aint displacement,
          MPI_Count target_count, MPI_Datatype target_datatype, MPI_Win win, MPI_Request *request) {
  return with_request<get<tier>>(request, origin, count, datatype, rank, displacement, target_count,
                                 target_datatype, win);
}

template <Tier tier>
bool raccumulate(const void *origin, MPI_Count count, MPI_Datatype datatype, int rank,
                 MPI_Aint displacement, MPI_Count target_count, MPI_Datatype target_datatype,
                 MPI_Op op, MPI_Win win, MPI_Request *request) {
  return with_request<accumulate<tier>>(request, origin, count, datatype, rank, displacement,
                                        target_count, target_datatype, op, win);
}

template <Tier tier>
bool rget_accumulate(const void *origin, MPI_Count count, MPI_Datatype datatype, void *result,
                     MPI_Count result_count, MPI_Datatype result_datatype, int rank,
                     MPI_Aint displacement, MPI_Count target_count, MPI_Datatype target_datatype,
                     MPI_Op op, MPI_Win win, MPI_Request *request) {
  return with_request<get_accumulate<tier>>(request, origin, count, datatype, result, result_count,
                                            result_datatype, rank, displacement, target_count,
                                            target_datatype, op, win);
}

inline bool win_flush(int rank, MPI_Win win) {
  WinObject *object = find_quickly(win);
  return object != nullptr && object->window.try_flush(rank, rma::Window::Completion::remote);
}

inline bool win_flush_local(int rank, MPI_Win win) {
  WinObject *object = find_quickly(win);
  return object != nullptr && object->window.try_flush(rank, rma::Window::Completion::local);
}

inline bool win_flush_all(MPI_Win win) {
  WinObject *object = find_quickly(win);
  return object != nullptr && object->window.try_flush_all(rma::Window::Completion::remote);
}

inline bool win_flush_local_all(MPI_Win win) {
  WinObject *object = find_quickly(win);
  return object != nullptr && object->window.try_flush_all(rma::Window::Completion::local);
}

inline bool win_sync(MPI_Win win) {
  return find_quickly(win) != nullptr && rma::Window::try_sync();
}

inline bool win_lock(int lock_type, int rank, int assertions, MPI_Win win) {
  WinObject *object = find_quickly(win);
  if (object == nullptr || assertions != 0) return false;
  if (lock_type == MPI_LOCK_SHARED) return object->window.try_lock(rma::LockKind::shared, rank);
  return lock_type == MPI_LOCK_EXCLUSIVE && object->window.try_lock(rma::LockKind::exclusive, rank);
}

inline bool win_unlock(int rank, MPI_Win win) {
  WinObject *object = find_quickly(win);
  return object != nullptr && object->window.try_unlock(rank);
}

}  // namespace transom::shim::shortcut
