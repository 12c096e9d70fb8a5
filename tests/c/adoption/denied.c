/* Asks the kernel and not the library, so that a fault of the library is never a reason to skip. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness.h"

static bool may_trace_parent(void) { return ptrace(PTRACE_SEIZE, getppid(), 0, 0) == 0; }

static bool may_open_userfaultfd(void) {
  enum { USER_MODE_ONLY = 1 };
  return syscall(SYS_userfaultfd, O_CLOEXEC | USER_MODE_ONLY) >= 0;
}

/* In a child, since a seccomp filter may answer by killing the caller. */
static bool holds_in_child(bool (*test)(void)) {
  int status;
  const pid_t child = fork();
  if (child == 0) _exit(!test());
  return waitpid(child, &status, 0) == child && status == 0;
}

/* A child is traced by its own child, so that Yama's permission to do so is not left on a rank. */
static bool may_be_traced_by_child(void) {
  prctl(PR_SET_PTRACER, getpid());
  return holds_in_child(may_trace_parent);
}

static bool is_set_to(const char *variable, const char *value) {
  return getenv(variable) != NULL && strcmp(getenv(variable), value) == 0;
}

/* The call that DENY names is denied on purpose. */
const char *reason_to_skip(void) {
  if (is_set_to("DENY", "ptrace")) return NULL;
  if (!holds_in_child(may_be_traced_by_child)) {
    return "adoption needs ptrace, which is denied here";
  }
  if (!is_set_to("DENY", "userfaultfd") && !is_set_to("TRANSOM_RAW_SYSTEM_CALLS", "never") &&
      !holds_in_child(may_open_userfaultfd)) {
    return "adoption needs userfaultfd, which is denied here";
  }
  return NULL;
}
