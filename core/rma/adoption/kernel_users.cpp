#include "rma/adoption/kernel_users.hpp"

#include <fcntl.h>

#include <cerrno>

#include "rma/adoption/procfs.hpp"

namespace transom::rma::adoption {

bool may_have_direct_io() {
  return !all_numbers_in("/proc/self/fd", [](int descriptor) {
    const int flags = fcntl(descriptor, F_GETFL);
    return flags < 0 || (flags & O_DIRECT) == 0;
  });
}

bool visit_shared_futex_waits(Pages pages, FunctionRef<void(std::uint64_t)> visit) {
  return all_numbers_in("/proc/self/task", [&](int thread) {
    ProcText contents;
    if (!read_thread_file(thread, "syscall", contents)) return errno == ENOENT || errno == ESRCH;
    const auto call = parse_futex_call(contents);
    if (call && !call->is_private && pages.contains(call->word)) visit(call->word);
    return true;
  });
}

}  // namespace transom::rma::adoption
