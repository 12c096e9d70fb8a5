#include "rdma.h"

#include <sys/mman.h>
#include <sys/resource.h>

int far_rank(void) { return (rank + ranks / 2) % ranks; }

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
