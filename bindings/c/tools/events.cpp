#include "api/tools.hpp"
#include "c/tools/tool_interface.hpp"

// Transom defines no event types and no sources of events, so no index, name or handle is valid.
namespace transom::shim {
namespace {

int refuse(int code) {
  return tool_call([=] { return code; });
}

int no_such_index() { return refuse(MPI_T_ERR_INVALID_INDEX); }
int no_such_handle() { return refuse(MPI_T_ERR_INVALID_HANDLE); }

}  // namespace

int t_source_get_num(int *num_sources) { return give_number(num_sources, 0); }
int t_event_get_num(int *num_events) { return give_number(num_events, 0); }

int t_source_get_info(int, char *, int *, char *, int *, MPI_T_source_order *, MPI_Count *,
                      MPI_Count *, MPI_Info *) {
  return no_such_index();
}

int t_source_get_timestamp(int, MPI_Count *) { return no_such_index(); }

int t_event_get_index(const char *, int *) { return refuse(MPI_T_ERR_INVALID_NAME); }

int t_event_get_info(int, char *, int *, int *, MPI_Datatype *, MPI_Aint *, int *, MPI_T_enum *,
                     MPI_Info *, char *, int *, int *) {
  return no_such_index();
}

int t_event_handle_alloc(int, void *, MPI_Info, MPI_T_event_registration *) {
  return no_such_index();
}

int t_event_handle_free(MPI_T_event_registration, void *, MPI_T_event_free_cb_function *) {
  return no_such_handle();
}

int t_event_handle_get_info(MPI_T_event_registration, MPI_Info *) { return no_such_handle(); }
int t_event_handle_set_info(MPI_T_event_registration, MPI_Info) { return no_such_handle(); }

int t_event_register_callback(MPI_T_event_registration, MPI_T_cb_safety, MPI_Info, void *,
                              MPI_T_event_cb_function *) {
  return no_such_handle();
}

int t_event_callback_get_info(MPI_T_event_registration, MPI_T_cb_safety, MPI_Info *) {
  return no_such_handle();
}

int t_event_callback_set_info(MPI_T_event_registration, MPI_T_cb_safety, MPI_Info) {
  return no_such_handle();
}

int t_event_set_dropped_handler(MPI_T_event_registration, MPI_T_event_dropped_cb_function *) {
  return no_such_handle();
}

int t_event_read(MPI_T_event_instance, int, void *) { return no_such_handle(); }
int t_event_copy(MPI_T_event_instance, void *) { return no_such_handle(); }
int t_event_get_source(MPI_T_event_instance, int *) { return no_such_handle(); }
int t_event_get_timestamp(MPI_T_event_instance, MPI_Count *) { return no_such_handle(); }

}  // namespace transom::shim
