#include "tools/lifecycle.hpp"

#include <mpi.h>

#include <mutex>

namespace transom::tools {
namespace {

std::mutex lifecycle_mutex;
int users = 0;
bool has_had_sessions = false;

void begin_use(bool is_session) {
  const std::lock_guard guard(lifecycle_mutex);
  has_had_sessions = has_had_sessions || is_session;
  if (users++ == 0) begin_run();
}

/// False if nothing was in use.
bool end_use() {
  const std::lock_guard guard(lifecycle_mutex);
  if (users == 0) return false;
  if (--users == 0) end_run(has_had_sessions);
  return true;
}

/// MPI_Finalize deletes the first attribute of MPI_COMM_SELF last, so a tool sees what the
/// program's own callbacks do there.
int begin_world_use(FunctionRef<int()> call) {
  if (const int code = initialize(call); code != MPI_SUCCESS) return code;
  const auto on_finalize = [](MPI_Comm, int, void *, void *) {
    end_use();
    return MPI_SUCCESS;
  };
  int key = MPI_KEYVAL_INVALID;
  PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_finalize, &key, nullptr);
  PMPI_Comm_set_attr(MPI_COMM_SELF, key, nullptr);
  PMPI_Comm_free_keyval(&key);
  begin_use(false);
  return MPI_SUCCESS;
}

}  // namespace
}  // namespace transom::tools

using namespace transom::tools;

int MPI_Init(int *argc, char ***argv) {
  return begin_world_use([&] { return PMPI_Init(argc, argv); });
}

int MPI_Init_thread(int *argc, char ***argv, int required, int *provided) {
  return begin_world_use([&] { return PMPI_Init_thread(argc, argv, required, provided); });
}

int MPI_Session_init(MPI_Info info, MPI_Errhandler errhandler, MPI_Session *session) {
  const int code = initialize([&] { return PMPI_Session_init(info, errhandler, session); });
  if (code == MPI_SUCCESS) begin_use(true);
  return code;
}

int MPI_Session_finalize(MPI_Session *session) {
  const bool was_in_use = end_use();
  const int code = PMPI_Session_finalize(session);
  if (code != MPI_SUCCESS && was_in_use) begin_use(true);
  return code;
}
