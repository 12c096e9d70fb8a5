// Synchronisation calls. shortcuts.hpp has the common cases of the time-critical ones.
#include "api/one_sided.hpp"
#include "c/one_sided/win_object.hpp"

namespace transom::shim {

namespace {

using Completion = rma::Window::Completion;

/// Programs pass one call's assertions to another, and other libraries let them.
void check_assertions(int assertions) {
  constexpr int known = MPI_MODE_NOCHECK | MPI_MODE_NOPRECEDE | MPI_MODE_NOPUT | MPI_MODE_NOSTORE |
                        MPI_MODE_NOSUCCEED;
  if ((assertions & ~known) != 0) [[unlikely]] {
    fail(ErrorClass::assertion, "assert is ", assertions,
         ", which is no combination of a window's MPI_MODE_ constants");
  }
}

}  // namespace

void win_fence(int assertions, WinObject &win) {
  check_assertions(assertions);
  win.window.fence((assertions & MPI_MODE_NOSUCCEED) != 0);
}

void win_post(GroupObject &group, int assertions, WinObject &win) {
  check_assertions(assertions);
  win.window.post(*group.group);
}

void win_start(GroupObject &group, int assertions, WinObject &win) {
  check_assertions(assertions);
  win.window.start(*group.group, (assertions & MPI_MODE_NOCHECK) != 0);
}

void win_complete(WinObject &win) { win.window.complete(); }

void win_wait(WinObject &win) { win.window.wait(); }

void win_test(WinObject &win, int *flag) { *flag = win.window.test() ? 1 : 0; }

void win_lock(int lock_type, int rank, int assertions, WinObject &win) {
  if (lock_type != MPI_LOCK_EXCLUSIVE && lock_type != MPI_LOCK_SHARED) [[unlikely]] {
    fail(ErrorClass::locktype, "lock_type is ", lock_type,
         ", but must be MPI_LOCK_EXCLUSIVE or MPI_LOCK_SHARED");
  }
  check_assertions(assertions);
  win.window.lock(
      lock_type == MPI_LOCK_EXCLUSIVE ? rma::LockKind::exclusive : rma::LockKind::shared, rank,
      (assertions & MPI_MODE_NOCHECK) != 0);
}

void win_unlock(int rank, WinObject &win) { win.window.unlock(rank); }

void win_flush(int rank, WinObject &win) { win.window.flush(rank, Completion::remote); }

void win_flush_local(int rank, WinObject &win) { win.window.flush(rank, Completion::local); }

void win_lock_all(int assertions, WinObject &win) {
  check_assertions(assertions);
  win.window.lock_all((assertions & MPI_MODE_NOCHECK) != 0);
}

void win_unlock_all(WinObject &win) { win.window.unlock_all(); }

void win_flush_all(WinObject &win) { win.window.flush_all(Completion::remote); }

void win_flush_local_all(WinObject &win) { win.window.flush_all(Completion::local); }

void win_sync(WinObject &win) { win.window.sync(); }

}  // namespace transom::shim
