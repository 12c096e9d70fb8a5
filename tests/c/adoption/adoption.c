#define _GNU_SOURCE
#include "adoption.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

static void deny_as_a_container_does(void) {
  struct sock_filter rules[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_userfaultfd, 4, 0),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_ptrace, 3, 0),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_process_vm_readv, 2, 0),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_process_vm_writev, 1, 0),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
  };
  const struct sock_fprog filter = {LENGTH(rules), rules};
  if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) || prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter))
    abort();
}

/* RUN_AS picks the circumstances of the whole program. */
__attribute__((constructor)) static void give_up_rights(void) {
  enum { NOBODY = 65534 };
  const char *role = getenv("RUN_AS");
  if (role && strcmp(role, "container") == 0) deny_as_a_container_does();
  if (role && strcmp(role, "user") == 0 && geteuid() == 0) {
    if (setgid(NOBODY) || setuid(NOBODY) || prctl(PR_SET_DUMPABLE, 1)) abort();
  }
}

bool can_guard(void) {
  if (prctl(PR_GET_SECCOMP) != 0) return false;
  int descriptor = (int)syscall(SYS_userfaultfd, 0);
  if (descriptor < 0) descriptor = open("/dev/userfaultfd", O_RDWR);
  return descriptor >= 0 && close(descriptor) == 0;
}

MPI_Win expose(void *base, size_t bytes) {
  MPI_Win win;
  MPI_Win_create(base, (MPI_Aint)bytes, sizeof(long), MPI_INFO_NULL, comm, &win);
  MPI_Win_lock_all(0, win);
  return win;
}

void conceal(MPI_Win *win) {
  MPI_Win_unlock_all(*win);
  MPI_Win_free(win);
}

static const char *info_value(MPI_Win win, const char *key) {
  static char value[MPI_MAX_INFO_VAL];
  int length = sizeof value, found;
  MPI_Info info;
  MPI_Win_get_info(win, &info);
  MPI_Info_get_string(info, key, &length, value, &found);
  MPI_Info_free(&info);
  CHECK(found);
  return value;
}

bool is_mapped(MPI_Win win) { return strcmp(info_value(win, "transom_route"), "mapped") == 0; }

void check_reason(const char *file, int line, MPI_Win win, const char *words) {
  const char *reason = info_value(win, "transom_route_reason");
  if (!strstr(reason, words))
    fail_at(file, line, "the reason is '%s', without '%s'", reason, words);
}

static bool is_refused(MPI_Win win) {
  const char *const passing[] = {"cost less", "will be tried", "for a fork", "were adopted"};
  for (int i = 0; i < LENGTH(passing); i++) {
    if (strstr(info_value(win, "transom_route_reason"), passing[i])) return false;
  }
  return true;
}

bool heat_at(MPI_Win win, MPI_Aint first, MPI_Aint last, size_t bytes) {
  enum { READS = 1000 };
  long value[2];
  int are_all_done = 0, refusals = 0;
  for (size_t round = 0; round < 300 + bytes / 16384 && !are_all_done; round++) {
    for (int i = 0; i < READS; i++)
      MPI_Get(value + i % 2, 1, MPI_BYTE, next, i % 2 ? last : first, 1, MPI_BYTE, win);
    MPI_Win_flush(next, win);
    refusals = is_refused(win) ? refusals + 1 : 0;
    const int is_done = is_mapped(win) || refusals > 3;
    MPI_Allreduce(&is_done, &are_all_done, 1, MPI_INT, MPI_LAND, comm);
  }
  if (!is_mapped(win)) printf("  rank %d: %s\n", rank, info_value(win, "transom_route_reason"));
  return is_mapped(win);
}

bool heat(MPI_Win win, size_t bytes) {
  return heat_at(win, 0, (MPI_Aint)((bytes - 1) / sizeof(long)), bytes);
}

bool is_ordinary_memory(const void *address) {
  FILE *maps = fopen("/proc/self/maps", "r");
  char line[512], mode[5];
  unsigned long first, end, inode;
  bool is_ordinary = false;
  while (fgets(line, sizeof line, maps)) {
    if (sscanf(line, "%lx-%lx %4s %*x %*s %lu", &first, &end, mode, &inode) == 4 &&
        first <= (unsigned long)address && (unsigned long)address < end) {
      is_ordinary = strcmp(mode, "rw-p") == 0 && inode == 0;
    }
  }
  fclose(maps);
  return is_ordinary;
}

long *map_longs(size_t bytes) {
  long *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  CHECK(memory != MAP_FAILED);
  return memory;
}

long add_to_next(MPI_Win win, MPI_Aint index, long amount) {
  long before;
  MPI_Fetch_and_op(&amount, &before, MPI_LONG, next, index, MPI_SUM, win);
  MPI_Win_flush(next, win);
  return before;
}

void synchronise(MPI_Win win) {
  MPI_Win_flush_all(win);
  MPI_Win_sync(win);
  MPI_Barrier(comm);
  MPI_Win_sync(win);
}
