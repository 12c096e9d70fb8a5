#include "exit.hpp"

#include <unistd.h>

#include <atomic>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <thread>

#include "requests.hpp"

namespace transom::python {
namespace {

// Ranks often fail together, and then one of them needs a moment to print the reason.
constexpr std::chrono::seconds grace(5);

std::atomic<bool> has_ended = false;
std::atomic<bool> is_finalizing = false;
pid_t finalizing_process = 0;  // a forked child is no part of the job

// MPI_Finalize waits for the other ranks, which may never learn that this one has failed.
void leave_after_grace(int rank, int status) {
  std::this_thread::sleep_for(grace);
  if (!is_finalizing) return;
  std::fprintf(stderr, "Transom: rank %d: Python exited with status %d, but other ranks went on\n",
               rank, status);
  _exit(status);
}

void finalize(int status, void * /*unused*/) {
  int is_started = 0;
  int is_finalized = 0;
  MPI_Initialized(&is_started);
  MPI_Finalized(&is_finalized);
  if (is_started == 0 || is_finalized != 0) return;
  // A handler that is written in Python can run no more.
  for (MPI_Comm comm : {MPI_COMM_SELF, MPI_COMM_WORLD}) {
    MPI_Comm_set_errhandler(comm, MPI_ERRORS_ARE_FATAL);
  }
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  is_finalizing = true;
  if (status != 0) std::thread(leave_after_grace, rank, status).detach();
  free_abandoned_requests();
  MPI_Finalize();
  is_finalizing = false;
}

}  // namespace

bool has_interpreter_ended() { return has_ended; }

void watch_exit(bool finalizes) {
  if (finalizes) finalizing_process = getpid();
  Py_AtExit([] {
    has_ended = true;
    // Only on_exit learns the status. Registered last, it runs before any library's destructors.
    if (getpid() == finalizing_process) on_exit(finalize, nullptr);
  });
}

}  // namespace transom::python
