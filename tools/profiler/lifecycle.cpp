#include <mpi.h>

#include <cstdio>
#include <cstdlib>
#include <exception>

#include "base/profile_records.hpp"
#include "tools/profiler/recorder.hpp"
#include "tools/profiler/records.hpp"

// The profile runs while MPI does: from the first MPI_Init or session to the end of the last.
namespace transom::profiler {
namespace {

std::mutex lifecycle_mutex;
int users = 0;
bool is_paused = false;
Run run;

int trace_capacity() {
  int provided = 0;
  int index = 0;
  int count = 0;
  int capacity = 0;
  MPI_T_cvar_handle handle = MPI_T_CVAR_HANDLE_NULL;
  PMPI_T_init_thread(MPI_THREAD_MULTIPLE, &provided);
  if (PMPI_T_cvar_get_index("TRANSOM_TRACE_EVENTS", &index) == MPI_SUCCESS) {
    PMPI_T_cvar_handle_alloc(index, nullptr, &handle, &count);
    PMPI_T_cvar_read(handle, &capacity);
    PMPI_T_cvar_handle_free(&handle);
  }
  PMPI_T_finalize();
  return capacity;
}

void begin_run() {
  PMPI_Comm_rank(MPI_COMM_WORLD, &run.rank);
  PMPI_Comm_size(MPI_COMM_WORLD, &run.ranks);
  if (const char *zero = std::getenv(profile_records::trace_variable)) {
    run.is_traced = true;
    run.trace_offset = now(CLOCK_REALTIME) - now() - std::strtoll(zero, nullptr, 10);
    events_left = trace_capacity();
  }
  run.start = now();
}

void begin_use() {
  const std::lock_guard guard(lifecycle_mutex);
  if (run.ranks == 0) begin_run();
  ++users;
  is_recording = !is_paused;
}

bool is_in_use() {
  const std::lock_guard guard(lifecycle_mutex);
  return users > 0;
}

/// MPI must still be running.
void end_use() {
  const std::lock_guard guard(lifecycle_mutex);
  if (--users > 0) return;
  is_recording = false;
  try {
    if (const char *path = std::getenv(profile_records::file_variable)) write_records(path, run);
  } catch (const std::exception &error) {
    std::fprintf(stderr, "Transom: rank %d: the profile is lost: %s\n", run.rank, error.what());
  }
}

/// MPI_Finalize deletes the first attribute of MPI_COMM_SELF last, so the profile includes what
/// the program's own callbacks do there.
int begin_world_use(int code) {
  if (code != MPI_SUCCESS) return code;
  const auto on_finalize = [](MPI_Comm, int, void *, void *) {
    end_use();
    return MPI_SUCCESS;
  };
  int key = MPI_KEYVAL_INVALID;
  PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_finalize, &key, nullptr);
  PMPI_Comm_set_attr(MPI_COMM_SELF, key, nullptr);
  PMPI_Comm_free_keyval(&key);
  begin_use();
  return code;
}

}  // namespace
}  // namespace transom::profiler

using namespace transom::profiler;

int MPI_Init(int *argc, char ***argv) { return begin_world_use(PMPI_Init(argc, argv)); }

int MPI_Init_thread(int *argc, char ***argv, int required, int *provided) {
  return begin_world_use(PMPI_Init_thread(argc, argv, required, provided));
}

int MPI_Session_init(MPI_Info info, MPI_Errhandler errhandler, MPI_Session *session) {
  const int code = PMPI_Session_init(info, errhandler, session);
  if (code == MPI_SUCCESS) begin_use();
  return code;
}

int MPI_Session_finalize(MPI_Session *session) {
  if (!is_in_use()) return PMPI_Session_finalize(session);
  end_use();
  const int code = PMPI_Session_finalize(session);
  if (code != MPI_SUCCESS) begin_use();
  return code;
}

int MPI_Pcontrol(const int level, ...) {
  {
    const std::lock_guard guard(lifecycle_mutex);
    if (level == 0 || level == 1) is_paused = level == 0;
    is_recording = users > 0 && !is_paused;
  }
  return PMPI_Pcontrol(level);
}
