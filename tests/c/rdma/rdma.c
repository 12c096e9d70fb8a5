#include "rdma.h"

#include <sys/mman.h>
#include <sys/resource.h>

int far_rank(void) { return (rank + ranks / 2) % ranks; }

long read_counter(const char *name) {
  enum { MOST_COUNTERS = 64 };
  static MPI_T_pvar_session session;
  static MPI_T_pvar_handle handles[MOST_COUNTERS];
  static bool has_session, is_started[MOST_COUNTERS];
  int provided, index, count;
  unsigned long long value;
  if (!has_session) {
    MPI_T_init_thread(MPI_THREAD_SINGLE, &provided);
    MPI_T_pvar_session_create(&session);
    has_session = true;
  }
  CHECK_EQUAL(MPI_T_pvar_get_index(name, MPI_T_PVAR_CLASS_COUNTER, &index), MPI_SUCCESS);
  CHECK(index < MOST_COUNTERS);
  if (!is_started[index]) {
    MPI_T_pvar_handle_alloc(session, index, NULL, &handles[index], &count);
    MPI_T_pvar_start(session, handles[index]);
    is_started[index] = true;
  }
  CHECK_EQUAL(MPI_T_pvar_read(session, handles[index], &value), MPI_SUCCESS);
  return (long)value;
}

long count_transfers(void) { return read_counter("transom_rdma_transfers"); }

long roomy_bytes(void) {
  struct rlimit limit;
  long bytes = 4 << 20;
  getrlimit(RLIMIT_MEMLOCK, &limit);
  while ((rlim_t)bytes > limit.rlim_cur / 16) bytes /= 2;
  if (bytes < 128 << 10) FAIL("these scenarios need a `ulimit -l` of at least 2 MiB");
  return bytes;
}

long *map_pages(void *address, long bytes) {
  const int flags = MAP_PRIVATE | MAP_ANONYMOUS | (address ? MAP_FIXED : 0);
  long *pages = mmap(address, bytes, PROT_READ | PROT_WRITE, flags, -1, 0);
  CHECK(pages != MAP_FAILED);
  return pages;
}

void fill(long *memory, long bytes, long value) {
  for (long i = 0; i < bytes / 8; i++) memory[i] = value + i;
}

void check_filled(const long *memory, long bytes, long value) {
  for (long i = 0; i < bytes / 8; i++) {
    if (memory[i] != value + i) FAIL("element %ld is %ld, not %ld", i, memory[i], value + i);
  }
}
