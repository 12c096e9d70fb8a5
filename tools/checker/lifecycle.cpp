#include "tools/lifecycle.hpp"

#include <pthread.h>
#include <unistd.h>

#include "base/sites/modules.hpp"
#include "tools/checker/analysis/inbox.hpp"
#include "tools/checker/instrumentation/threads.hpp"
#include "tools/checker/one_sided/windows.hpp"
#include "tools/checker/order/letters.hpp"
#include "tools/checker/order/requests.hpp"
#include "tools/checker/outbox.hpp"

namespace transom::checker {
namespace {

/// Keeps MPI running after the program's last session.
MPI_Session own_session = MPI_SESSION_NULL;

void start_checking() {
  PMPI_Comm_rank(MPI_COMM_WORLD, &own_rank);
  PMPI_Comm_size(MPI_COMM_WORLD, &job_size);
  if (!open_findings(own_rank)) return;
  // Behind another ABI's library it is not preloaded, and does not see threads start.
  if (!sites::module_of(address_of(dlsym(RTLD_DEFAULT, "pthread_create"))).is_transom())
    is_threaded = true;
  main_strand->restart(own_rank, Clock());
  open_letters();
  open_outbox();
  open_inbox();
  add_predefined_communicators();
  begin_tracking_threads();
  // A forked child is no rank.
  pthread_atfork(nullptr, nullptr, [] {
    is_checking = tracks_threads = false;
    Guard::break_lock();
  });
  is_checking = true;
}

/// It waits for other ranks only about windows that are still open. So the library can still tell
/// them that they wait in vain for this one. MPI_Finalize drops the checker's own objects.
void stop_checking() {
  const Inside inside;
  if (!is_checking) return;
  report_open_requests();
  close_open_windows();
  {
    const Guard guard;
    is_checking = tracks_threads = false;
  }
  close_inbox();
  if (own_session != MPI_SESSION_NULL) PMPI_Session_finalize(&own_session);
}

}  // namespace
}  // namespace transom::checker

using namespace transom::checker;

int transom::tools::initialize(FunctionRef<int()> call) {
  const Inside inside;
  return call();
}

void transom::tools::begin_run() {
  const Inside inside;
  if (!is_checking) start_checking();
}

/// The end of a session is not collective, and another may follow. So with sessions the checker
/// stops at exit, as the library does.
void transom::tools::end_run(bool has_had_sessions) {
  if (!has_had_sessions) return stop_checking();
  const Inside inside;
  if (!is_checking || own_session != MPI_SESSION_NULL) return;
  PMPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &own_session);
  std::atexit(stop_checking);
}

int MPI_Win_set_name(MPI_Win win, const char *win_name) {
  const Inside inside;
  const int code = PMPI_Win_set_name(win, win_name);
  if (code == MPI_SUCCESS && is_checking) read_window_name(win);
  return code;
}

/// A program often aborts because of a race, so the ranks get a moment to report it.
int MPI_Abort(MPI_Comm comm, int errorcode) {
  constexpr useconds_t moment = 200'000;
  const Inside inside;
  if (is_checking) {
    const Guard guard;
    own_strand().release();
    ship_all();
    usleep(moment);
    drain_inbox();
  }
  return PMPI_Abort(comm, errorcode);
}
