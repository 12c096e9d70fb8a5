// The general form of each transfer. shortcuts.hpp has the common cases.
#include "api/one_sided.hpp"
#include "c/one_sided/transfers.hpp"
#include "c/one_sided/win_object.hpp"

namespace transom::shim {

void put(const void *origin, MPI_Count count, DatatypeObject &datatype, int rank,
         MPI_Aint displacement, MPI_Count target_count, DatatypeObject &target_datatype,
         WinObject &win) {
  win.window.issue(
      describe_put(origin, count, datatype, {rank, displacement, target_count, target_datatype}));
}

void rput(const void *origin, MPI_Count count, DatatypeObject &datatype, int rank,
          MPI_Aint displacement, MPI_Count target_count, DatatypeObject &target_datatype,
          WinObject &win, MPI_Request *request) {
  *request = request_for(win.window.issue(
      describe_put(origin, count, datatype, {rank, displacement, target_count, target_datatype}),
      true));
}

void get(void *origin, MPI_Count count, DatatypeObject &datatype, int rank, MPI_Aint displacement,
         MPI_Count target_count, DatatypeObject &target_datatype, WinObject &win) {
  win.window.issue(
      describe_get(origin, count, datatype, {rank, displacement, target_count, target_datatype}));
}

void rget(void *origin, MPI_Count count, DatatypeObject &datatype, int rank, MPI_Aint displacement,
          MPI_Count target_count, DatatypeObject &target_datatype, WinObject &win,
          MPI_Request *request) {
  *request = request_for(win.window.issue(
      describe_get(origin, count, datatype, {rank, displacement, target_count, target_datatype}),
      true));
}

void accumulate(const void *origin, MPI_Count count, DatatypeObject &datatype, int rank,
                MPI_Aint displacement, MPI_Count target_count, DatatypeObject &target_datatype,
                OpObject &op, WinObject &win) {
  win.window.issue(describe_accumulate(origin, count, datatype,
                                       {rank, displacement, target_count, target_datatype}, op));
}

void raccumulate(const void *origin, MPI_Count count, DatatypeObject &datatype, int rank,
                 MPI_Aint displacement, MPI_Count target_count, DatatypeObject &target_datatype,
                 OpObject &op, WinObject &win, MPI_Request *request) {
  *request = request_for(
      win.window.issue(describe_accumulate(origin, count, datatype,
                                           {rank, displacement, target_count, target_datatype}, op),
                       true));
}

void get_accumulate(const void *origin, MPI_Count count, MPI_Datatype datatype, void *result,
                    MPI_Count result_count, DatatypeObject &result_datatype, int rank,
                    MPI_Aint displacement, MPI_Count target_count, DatatypeObject &target_datatype,
                    OpObject &op, WinObject &win) {
  win.window.issue(
      describe_get_accumulate(origin, count, datatype, result, result_count, result_datatype,
                              {rank, displacement, target_count, target_datatype}, op));
}

void rget_accumulate(const void *origin, MPI_Count count, MPI_Datatype datatype, void *result,
                     MPI_Count result_count, DatatypeObject &result_datatype, int rank,
                     MPI_Aint displacement, MPI_Count target_count, DatatypeObject &target_datatype,
                     OpObject &op, WinObject &win, MPI_Request *request) {
  *request = request_for(win.window.issue(
      describe_get_accumulate(origin, count, datatype, result, result_count, result_datatype,
                              {rank, displacement, target_count, target_datatype}, op),
      true));
}

void fetch_and_op(const void *origin, void *result, DatatypeObject &datatype, int rank,
                  MPI_Aint displacement, OpObject &op, WinObject &win) {
  win.window.issue(describe_fetch_and_op(origin, result, {rank, displacement, 1, datatype}, op));
}

void compare_and_swap(const void *origin, const void *compare, void *result,
                      DatatypeObject &datatype, int rank, MPI_Aint displacement, WinObject &win) {
  win.window.issue(
      describe_compare_and_swap(origin, compare, result, {rank, displacement, 1, datatype}));
}

}  // namespace transom::shim
