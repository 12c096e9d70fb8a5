// Synchronisation calls. The time-critical ones are in inline.hpp.
#include "api/one_sided.hpp"
#include "c/one_sided/inline.hpp"

namespace transom::shim {

using Completion = rma::Window::Completion;

void win_fence(int assert, WinObject &win) {
  check_assertions(assert);
  win.window.fence((assert &MPI_MODE_NOSUCCEED) != 0);
}

void win_post(GroupObject &group, int assert, WinObject &win) {
  check_assertions(assert);
  win.window.post(*group.group);
}

void win_start(GroupObject &group, int assert, WinObject &win) {
  check_assertions(assert);
  win.window.start(*group.group, (assert &MPI_MODE_NOCHECK) != 0);
}

void win_complete(WinObject &win) { win.window.complete(); }

void win_wait(WinObject &win) { win.window.wait(); }

void win_test(WinObject &win, int *flag) { *flag = win.window.test() ? 1 : 0; }

void win_lock_all(int assert, WinObject &win) {
  check_assertions(assert);
  win.window.lock_all((assert &MPI_MODE_NOCHECK) != 0);
}

void win_unlock_all(WinObject &win) { win.window.unlock_all(); }

void win_flush_all(WinObject &win) { win.window.flush_all(Completion::remote); }

void win_flush_local_all(WinObject &win) { win.window.flush_all(Completion::local); }

void win_sync(WinObject &win) { win.window.sync(); }

}  // namespace transom::shim
