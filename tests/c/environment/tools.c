#include "harness.h"

SCENARIO(settings_are_control_variables, ONCE | PROMISE) {
  int provided, index, count, value, items, length = 16;
  char word[16];
  MPI_T_enum words;
  MPI_T_cvar_handle handle;
  CHECK_EQUAL(MPI_T_cvar_get_num(&count), MPI_T_ERR_NOT_INITIALIZED);
  MPI_T_init_thread(MPI_THREAD_SINGLE, &provided);
  CHECK_EQUAL(MPI_T_cvar_get_index("NO_SUCH_THING", &index), MPI_T_ERR_INVALID_NAME);
  CHECK_EQUAL(MPI_T_cvar_get_index("TRANSOM_ADOPTION", &index), MPI_SUCCESS);
  MPI_T_cvar_get_info(index, NULL, NULL, NULL, NULL, &words, NULL, NULL, NULL, NULL);
  MPI_T_enum_get_info(words, &items, NULL, NULL);
  MPI_T_enum_get_item(words, 1, &value, word, &length);
  CHECK(items == 3 && value == 1 && strcmp(word, "off") == 0);

  MPI_T_cvar_handle_alloc(index, NULL, &handle, &count);
  const MPI_T_cvar_handle stale = handle;
  CHECK_EQUAL(MPI_T_cvar_write(handle, &value), MPI_T_ERR_CVAR_SET_NOT_NOW);
  MPI_T_cvar_handle_free(&handle);
  CHECK_EQUAL(MPI_T_cvar_read(stale, &value), MPI_T_ERR_INVALID_HANDLE);
  MPI_T_finalize();
}

static void raise_errors(int count) {
  while (count-- > 0) MPI_Comm_size(comm, NULL);
}

SCENARIO(a_counter_counts_only_while_started, ONCE | PROMISE) {
  int provided, index, count;
  unsigned long long value;
  MPI_T_pvar_session session;
  MPI_T_pvar_handle handle;
  MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
  MPI_T_init_thread(MPI_THREAD_SINGLE, &provided);
  MPI_T_pvar_get_index("transom_errors", MPI_T_PVAR_CLASS_COUNTER, &index);
  MPI_T_pvar_session_create(&session);
  MPI_T_pvar_handle_alloc(session, index, NULL, &handle, &count);
  raise_errors(1);
  MPI_T_pvar_start(session, handle);
  raise_errors(2);
  MPI_T_pvar_stop(session, MPI_T_PVAR_ALL_HANDLES);
  raise_errors(4);
  MPI_T_pvar_readreset(session, handle, &value);
  CHECK_EQUAL(value, 2);
  MPI_T_pvar_read(session, handle, &value);
  CHECK_EQUAL(value, 0);
  MPI_T_pvar_session_free(&session);
  CHECK_EQUAL(MPI_T_pvar_read(session, handle, &value), MPI_T_ERR_INVALID_SESSION);
  MPI_T_finalize();
}
