#include "tools/lifecycle.hpp"

#include <mpi.h>

#include <cstdio>
#include <cstdlib>
#include <exception>

#include "base/threads.hpp"
#include "base/tool_records.hpp"
#include "tools/profiler/recorder.hpp"
#include "tools/profiler/records.hpp"

namespace transom::profiler {
namespace {

std::mutex lifecycle_mutex;
bool is_running = false;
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

/// MPI must still be running.
void stop_recording() {
  is_running = is_recording = false;
  try {
    if (const char *path = std::getenv(tool_records::profile_variable)) write_records(path, run);
  } catch (const std::exception &error) {
    std::fprintf(stderr, "Transom: rank %d: the profile is lost: %s\n", run.rank, error.what());
  }
}

void stop_at_deadline(std::chrono::nanoseconds deadline) {
  std::this_thread::sleep_until(std::chrono::sys_time<std::chrono::nanoseconds>(deadline));
  const std::lock_guard guard(lifecycle_mutex);
  if (!is_running) return;
  is_recording = false;
  has_timed_out = run.has_timed_out = true;
  std::vector<Recorder *> recorders;
  {
    const std::lock_guard registry_guard(registry_mutex);
    for (Recorder &recorder : all_recorders()) recorders.push_back(&recorder);
  }
  for (Recorder *recorder : recorders) {
    const std::lock_guard recorder_guard(recorder->mutex);
    recorder->cut_short();
  }
  stop_recording();
}

void begin_first_run() {
  PMPI_Comm_rank(MPI_COMM_WORLD, &run.rank);
  PMPI_Comm_size(MPI_COMM_WORLD, &run.ranks);
  if (const char *zero = std::getenv(tool_records::trace_variable)) {
    run.is_traced = true;
    run.trace_offset = now(CLOCK_REALTIME) - now() - std::strtoll(zero, nullptr, 10);
    events_left = trace_capacity();
  }
  if (const char *time = std::getenv(tool_records::deadline_variable)) {
    const std::chrono::nanoseconds deadline(std::strtoll(time, nullptr, 10));
    start_library_thread("transom-profile", [=] { stop_at_deadline(deadline); }).detach();
  }
  run.start = now();
}

}  // namespace
}  // namespace transom::profiler

using namespace transom::profiler;

int transom::tools::initialize(FunctionRef<int()> call) { return call(); }

void transom::tools::begin_run() {
  const std::lock_guard guard(lifecycle_mutex);
  if (run.ranks == 0) begin_first_run();
  is_running = !has_timed_out;
  is_recording = is_running && !is_paused;
}

void transom::tools::end_run(bool /*has_had_sessions*/) {
  const std::lock_guard guard(lifecycle_mutex);
  if (is_running) stop_recording();
}

int MPI_Pcontrol(const int level, ...) {
  {
    const std::lock_guard guard(lifecycle_mutex);
    if (level == 0 || level == 1) is_paused = level == 0;
    is_recording = is_running && !is_paused;
  }
  return PMPI_Pcontrol(level);
}
