#include "c/environment/job.hpp"

#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <mutex>

#include "base/sites/crashes.hpp"
#include "c/arguments.hpp"
#include "c/communicators/comm_object.hpp"
#include "c/datatypes/datatype_object.hpp"
#include "c/environment/other_libraries.hpp"
#include "c/file_io/file_object.hpp"
#include "c/groups/group_object.hpp"
#include "c/info/environment_info.hpp"
#include "c/one_sided/win_object.hpp"
#include "c/operations/op_object.hpp"
#include "c/processes/parent.hpp"
#include "c/requests/request_object.hpp"
#include "runtime/runtime.hpp"

namespace transom::shim {
namespace {

enum class Phase { unstarted, started, stopped };

std::mutex job_mutex;
std::atomic<Phase> phase{Phase::unstarted};
std::atomic<int> known_rank{-1};
std::atomic<bool> has_used_sessions{false};
int users = 0;
/// The core cannot start twice, so a program with sessions keeps it until it exits.
bool stops_when_unused = true;
pid_t starting_process = 0;

void start() {
  runtime::start();
  known_rank = runtime::launcher().rank();
  starting_process = getpid();
  sites::explain_crashes(known_rank);
  if (known_rank == 0) warn_of_other_mpi_libraries();
  publish_predefined_datatypes();
  publish_predefined_operations();
  publish_predefined_groups();
  publish_predefined_communicators();
  publish_predefined_requests();
  publish_parent();
  describe_job_in_environment_info(runtime::launcher().size());
  phase = Phase::started;
}

/// The fastest calls take a live handle as proof that the core is running. The objects stay, as
/// their destructors may need the core.
template <class Handle>
void withdraw_handles() {
  static auto *const kept = new std::vector<std::shared_ptr<void>>;
  for (const auto handle : handle_table<Handle>.live_handles()) {
    kept->push_back(handle_table<Handle>.erase(handle));
  }
}

void stop_if_unused() {
  if (users > 0 || !stops_when_unused || phase != Phase::started) return;
  abandon_files();
  abandon_windows();
  runtime::stop();
  phase = Phase::stopped;
  withdraw_handles<MPI_Comm>();
  withdraw_handles<MPI_Request>();
  withdraw_handles<MPI_Message>();
}

void stop_at_exit() {
  if (getpid() != starting_process) return;  // A forked child is no rank.
  const std::lock_guard guard(job_mutex);
  current_call = "exit";
  stops_when_unused = true;
  try {
    stop_if_unused();
  } catch (const std::exception &error) {
    end_job(text("cannot leave the job: ", error.what()), MPI_ERR_OTHER);
  }
}

void begin_use() {
  if (phase == Phase::stopped) {
    fail(ErrorClass::other,
         "MPI_Finalize has ended this process's part in the job; to use sessions after it, "
         "start the first one before it");
  }
  if (phase == Phase::unstarted) start();
  ++users;
  is_running.store(true, std::memory_order_release);
}

std::string this_rank() {
  if (known_rank >= 0) return text("rank ", known_rank.load());
  for (const char *variable : {"PMI_RANK", "PMIX_RANK"}) {
    if (const char *rank = std::getenv(variable)) return text("rank ", rank);
  }
  return "rank 0";
}

}  // namespace

void begin_world_use() {
  const std::lock_guard guard(job_mutex);
  begin_use();
}

void begin_session_use() {
  const std::lock_guard guard(job_mutex);
  begin_use();
  if (has_used_sessions.exchange(true)) return;
  stops_when_unused = false;
  std::atexit(stop_at_exit);
}

void end_use() {
  const std::lock_guard guard(job_mutex);
  --users;
  // Callbacks that run while the core stops may still call MPI.
  stop_if_unused();
  if (users == 0) is_running.store(false, std::memory_order_release);
}

bool has_had_sessions() { return has_used_sessions; }

void fail_not_running() {
  if (phase == Phase::unstarted) {
    fail(ErrorClass::other, "it was called before MPI_Init or MPI_Session_init");
  }
  fail(ErrorClass::other, has_used_sessions ? "it was called with no session open, and outside "
                                              "MPI_Init and MPI_Finalize"
                                            : "it was called after MPI_Finalize");
}

void print_report(std::string_view message) {
  const std::string line = text("Transom: ", this_rank(), ": ", message, "\n");
  std::fputs(line.c_str(), stderr);
  std::fflush(stderr);
}

void end_job(std::string_view message, int code) {
  std::fflush(stdout);
  print_report(message);
  sites::stop_in_debugger();
  // An exit status has eight bits, and a failure must not look like success.
  constexpr int status_mask = 0xff;
  runtime::abort(code != 0 && (code & status_mask) == 0 ? 1 : code & status_mask);
}

}  // namespace transom::shim
