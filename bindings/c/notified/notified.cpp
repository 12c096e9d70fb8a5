// Transfers that also count at their target.
#include "api/notified.hpp"
#include "c/one_sided/transfers.hpp"
#include "c/one_sided/win_object.hpp"

namespace transom::shim {

void put_notify(const void *origin, MPI_Count count, DatatypeObject &datatype, int rank,
                MPI_Aint displacement, MPI_Count target_count, DatatypeObject &target_datatype,
                int index, WinObject &win) {
  const TargetBuffer target{rank, displacement, target_count, target_datatype};
  win.window.issue_and_notify(describe_put(origin, count, datatype, target), index, false);
}

void rput_notify(const void *origin, MPI_Count count, DatatypeObject &datatype, int rank,
                 MPI_Aint displacement, MPI_Count target_count, DatatypeObject &target_datatype,
                 int index, WinObject &win, MPI_Request *request) {
  const TargetBuffer target{rank, displacement, target_count, target_datatype};
  *request = request_for(
      win.window.issue_and_notify(describe_put(origin, count, datatype, target), index, true));
}

void get_notify(void *origin, MPI_Count count, DatatypeObject &datatype, int rank,
                MPI_Aint displacement, MPI_Count target_count, DatatypeObject &target_datatype,
                int index, WinObject &win) {
  const TargetBuffer target{rank, displacement, target_count, target_datatype};
  win.window.issue_and_notify(describe_get(origin, count, datatype, target), index, false);
}

void rget_notify(void *origin, MPI_Count count, DatatypeObject &datatype, int rank,
                 MPI_Aint displacement, MPI_Count target_count, DatatypeObject &target_datatype,
                 int index, WinObject &win, MPI_Request *request) {
  const TargetBuffer target{rank, displacement, target_count, target_datatype};
  *request = request_for(
      win.window.issue_and_notify(describe_get(origin, count, datatype, target), index, true));
}

void accumulate_notify(const void *origin, MPI_Count count, DatatypeObject &datatype, int rank,
                       MPI_Aint displacement, MPI_Count target_count,
                       DatatypeObject &target_datatype, OpObject &op, int index, WinObject &win) {
  const TargetBuffer target{rank, displacement, target_count, target_datatype};
  win.window.issue_and_notify(describe_accumulate(origin, count, datatype, target, op), index,
                              false);
}

void raccumulate_notify(const void *origin, MPI_Count count, DatatypeObject &datatype, int rank,
                        MPI_Aint displacement, MPI_Count target_count,
                        DatatypeObject &target_datatype, OpObject &op, int index, WinObject &win,
                        MPI_Request *request) {
  const TargetBuffer target{rank, displacement, target_count, target_datatype};
  *request = request_for(win.window.issue_and_notify(
      describe_accumulate(origin, count, datatype, target, op), index, true));
}

void get_accumulate_notify(const void *origin, MPI_Count count, MPI_Datatype datatype, void *result,
                           MPI_Count result_count, DatatypeObject &result_datatype, int rank,
                           MPI_Aint displacement, MPI_Count target_count,
                           DatatypeObject &target_datatype, OpObject &op, int index,
                           WinObject &win) {
  const TargetBuffer target{rank, displacement, target_count, target_datatype};
  win.window.issue_and_notify(describe_get_accumulate(origin, count, datatype, result, result_count,
                                                      result_datatype, target, op),
                              index, false);
}

void rget_accumulate_notify(const void *origin, MPI_Count count, MPI_Datatype datatype,
                            void *result, MPI_Count result_count, DatatypeObject &result_datatype,
                            int rank, MPI_Aint displacement, MPI_Count target_count,
                            DatatypeObject &target_datatype, OpObject &op, int index,
                            WinObject &win, MPI_Request *request) {
  const TargetBuffer target{rank, displacement, target_count, target_datatype};
  *request = request_for(win.window.issue_and_notify(
      describe_get_accumulate(origin, count, datatype, result, result_count, result_datatype,
                              target, op),
      index, true));
}

void win_set_num_notify(WinObject &win, const InfoObject & /*info*/, int count) {
  win.window.notifications().set_count(count);
}

void win_get_num_notify(WinObject &win, int rank, int *count) {
  *count = win.window.notifications().count_at(rank);
}

void win_get_notify_value(WinObject &win, int index, MPI_Count *value) {
  *value = win.window.notifications().value(index, false);
}

void win_reset_notify_value(WinObject &win, int index, MPI_Count *value) {
  *value = win.window.notifications().value(index, true);
}

void win_wait_notify_value(WinObject &win, int index, MPI_Count threshold, MPI_Count *value) {
  *value = win.window.notifications().wait(index, threshold);
}

}  // namespace transom::shim
