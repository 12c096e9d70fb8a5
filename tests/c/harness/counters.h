#pragma once

#include "harness.h"

/* The value of an MPI_T counter, from an arbitrary start. */
static inline long read_counter(const char *name) {
  enum { MOST_COUNTERS = 64 };
  static MPI_T_pvar_session session;
  static MPI_T_pvar_handle handles[MOST_COUNTERS];
  static bool has_session, is_started[MOST_COUNTERS];
  int provided, index, count;
  unsigned long long value;
  if (!has_session) {
    MPI_T_init_thread(MPI_THREAD_SINGLE, &provided);
    MPI_T_pvar_session_create(&session);
    has_session = true;
  }
  CHECK_EQUAL(MPI_T_pvar_get_index(name, MPI_T_PVAR_CLASS_COUNTER, &index), MPI_SUCCESS);
  CHECK(index < MOST_COUNTERS);
  if (!is_started[index]) {
    MPI_T_pvar_handle_alloc(session, index, NULL, &handles[index], &count);
    MPI_T_pvar_start(session, handles[index]);
    is_started[index] = true;
  }
  CHECK_EQUAL(MPI_T_pvar_read(session, handles[index], &value), MPI_SUCCESS);
  return (long)value;
}
