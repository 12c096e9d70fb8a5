#pragma once

#include "c/requests/request_object.hpp"
#include "c/requests/status.hpp"

namespace transom::shim {

void wait_for_pending(MPI_Request *request, MPI_Status *status);
bool test_pending(MPI_Request *request, MPI_Status *status);

/// Ends the request if it is the shared, completed one.
inline bool end_if_completed_at_once(MPI_Request *request, MPI_Status *status) {
  if (*request != completed_request()) return false;
  *request = MPI_REQUEST_NULL;
  set_blank_status(status);
  return true;
}

inline void wait(MPI_Request *request, MPI_Status *status) {
  if (!end_if_completed_at_once(request, status)) wait_for_pending(request, status);
}

inline void test(MPI_Request *request, int *flag, MPI_Status *status) {
  // The flag is set even if the operation failed.
  *flag = 1;
  if (!end_if_completed_at_once(request, status) && !test_pending(request, status)) *flag = 0;
}

}  // namespace transom::shim
