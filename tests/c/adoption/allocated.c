/* The memory of MPI_Alloc_mem costs what malloc's does. */
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "adoption.h"

SCENARIO(many_blocks_take_few_mappings, PROMISE) {
  enum { BLOCKS = 6000 };
  static int *blocks[BLOCKS];
  const int before = count_mappings();
  for (int i = 0; i < BLOCKS; i++) {
    MPI_Alloc_mem(PAGE, MPI_INFO_NULL, &blocks[i]);
    *blocks[i] = i;
  }
  for (int i = 0; i < BLOCKS; i += 2) MPI_Free_mem(blocks[i]);
  CHECK(count_mappings() < before + 40);
  for (int i = 1; i < BLOCKS; i += 2) {
    CHECK_EQUAL(*blocks[i], i);
    MPI_Free_mem(blocks[i]);
  }
}

/* Private pages are what a fork shares with the child until one of them writes. */
SCENARIO(a_fork_does_not_copy_allocated_memory, PROMISE) {
  enum { BYTES = 4 << 20 };
  long *memory, *later;
  int status;
  MPI_Alloc_mem(BYTES, MPI_INFO_NULL, &memory);
  memset(memory, 1, BYTES);
  MPI_Win win = expose(memory, BYTES);
  CHECK(is_mapped(win));
  const pid_t child = fork();
  if (child == 0) _exit(kib_in("/proc/self/smaps_rollup", "Private_Dirty:") > BYTES / 2 / 1024);
  CHECK(waitpid(child, &status, 0) == child && status == 0);
  CHECK_EQUAL(add_to_next(win, 0, 1), 0x0101010101010101);
  conceal(&win);
  CHECK_EQUAL(memory[0], 0x0101010101010102);
  MPI_Free_mem(memory);

  MPI_Alloc_mem(BYTES, MPI_INFO_NULL, &later);
  win = expose(later, BYTES);
  CHECK(is_mapped(win));
  conceal(&win);
  MPI_Free_mem(later);
}

SCENARIO(a_queried_pointer_outlives_a_fork_and_a_discard, PROMISE) {
  long *memory, *others;
  MPI_Aint size;
  int unit;
  MPI_Alloc_mem(PAGE, MPI_INFO_NULL, &memory);
  MPI_Win win = expose(memory, PAGE);
  MPI_Win_shared_query(win, next, &size, &unit, &others);
  CHECK_EQUAL(size, PAGE);
  MPI_Barrier(comm);
  const pid_t child = fork();
  if (child == 0) _exit(0);
  CHECK(waitpid(child, NULL, 0) == child);
  CHECK(madvise(memory, PAGE, MADV_DONTNEED) == 0);
  MPI_Barrier(comm);
  *others = 100 + rank;
  synchronise(win);
  CHECK_EQUAL(*memory, 100 + previous);
  conceal(&win);
  MPI_Free_mem(memory);
}

SCENARIO(allocated_memory_can_be_discarded, PROMISE) {
  long *memory;
  MPI_Alloc_mem(PAGE, MPI_INFO_NULL, &memory);
  MPI_Win win = expose(memory, PAGE);
  *memory = 5;
  CHECK(madvise(memory, PAGE, MADV_DONTNEED) == 0);
  synchronise(win);
  CHECK_EQUAL(add_to_next(win, 0, 2), 0);
  conceal(&win);
  CHECK_EQUAL(*memory, 2);
  MPI_Free_mem(memory);
}
