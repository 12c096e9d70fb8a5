/* Where the system denies what adoption needs, windows stay messaged, and say what to change. */
#define _GNU_SOURCE
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "adoption.h"

static void deny(int call, unsigned action) {
  struct sock_filter rules[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 1, 0),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
      BPF_STMT(BPF_RET | BPF_K, action),
  };
  const struct sock_fprog filter = {LENGTH(rules), rules};
  if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) || prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter))
    abort();
}

/* DENY names a system call that the whole program may not make. So does CONTAINER_DENIES, but
 * without the tests' knowledge. */
__attribute__((constructor)) static void enter_container(void) {
  const char *call = getenv("DENY") ? getenv("DENY") : getenv("CONTAINER_DENIES");
  if (call == NULL) return;
  deny(strcmp(call, "ptrace") == 0 ? SYS_ptrace : SYS_userfaultfd, SECCOMP_RET_ERRNO | EPERM);
  /* As before Linux 6.11, /proc/self/maps can then only be read as text. */
  deny(SYS_ioctl, SECCOMP_RET_ERRNO | ENOTTY);
}

static void check_child_has_a_copy(long *value) {
  int status;
  const long before = *value;
  const pid_t child = fork();
  if (child == 0) _exit((*value)++ != before);
  CHECK(waitpid(child, &status, 0) == child && status == 0 && *value == before);
}

SCENARIO(a_denied_call_is_named, PROMISE | BY_NAME) {
  long *memory = map_longs(PAGE), *allocated;
  MPI_Win win = expose(memory, PAGE);
  CHECK(!heat(win, PAGE));
  CHECK_REASON(win, getenv("DENY"));
  CHECK_REASON(win, "; allow it");
  CHECK_EQUAL(add_to_next(win, 0, 3), 0);
  conceal(&win);
  CHECK_EQUAL(*memory, 3);

  MPI_Alloc_mem(PAGE, MPI_INFO_NULL, &allocated);
  *allocated = 8;
  win = expose(allocated, PAGE);
  check_child_has_a_copy(allocated);
  CHECK(is_mapped(win));
  conceal(&win);
  MPI_Free_mem(allocated);
}

/* As when a debugger is attached. The filter kills whoever asks, which is only the helper. */
SCENARIO(stranded_pages_act_as_private_ones, PROMISE | BY_NAME) {
  enum { LONGS = PAGE / sizeof(long) };
  long *memory = map_longs(3 * PAGE), on_stack = 6;
  memory[0] = memory[LONGS] = 4;
  MPI_Win win = expose(memory, 2 * PAGE), other = expose(&on_stack, sizeof on_stack);
  CHECK(heat(win, 2 * PAGE) && heat(other, sizeof on_stack));
  deny(SYS_ptrace, SECCOMP_RET_KILL_THREAD);
  conceal(&win);
  conceal(&other);
  CHECK(!is_ordinary_memory(memory));
  check_child_has_a_copy(memory);
  check_child_has_a_copy(&on_stack);
  memory = mremap(memory, 3 * PAGE, 3000 * PAGE, MREMAP_MAYMOVE);
  CHECK(memory != MAP_FAILED && memory[0] == 4 && memory[3 * LONGS] == 0);
  CHECK(madvise(memory, PAGE, MADV_DONTNEED) == 0 && memory[0] == 0 && memory[LONGS] == 4);
}
