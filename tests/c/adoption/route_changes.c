/* Operations stay right while memory changes its route, its window or its owner. */
#include <errno.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "adoption.h"

SCENARIO(accumulates_keep_order_across_adoption, PROMISE) {
  enum { STEPS = 60000 };
  static long seen[STEPS], values[STEPS];
  long *memory = map_longs(PAGE);
  MPI_Win win = expose(memory, PAGE);
  for (int i = 0; i < STEPS; i++) {
    values[i] = i + 1;
    MPI_Fetch_and_op(&values[i], &seen[i], MPI_LONG, next, 0, MPI_REPLACE, win);
  }
  synchronise(win);
  CHECK(heat(win, PAGE));
  for (int i = 0; i < STEPS; i++) CHECK_EQUAL(seen[i], i);
  conceal(&win);
  munmap(memory, PAGE);
}

SCENARIO(adoption_starts_while_the_target_is_passive, PROMISE) {
  enum { STEPS = 20000 };
  long *counter = calloc(1, sizeof *counter);
  const long one = 1;
  long before;
  MPI_Win win = expose(counter, sizeof *counter);
  /* Rank 0 only ever adds to its own counter, and the last rank waits in the barrier. */
  for (int i = 0; i < STEPS && rank != ranks - 1; i++) {
    MPI_Fetch_and_op(&one, &before, MPI_LONG, 0, 0, MPI_SUM, win);
    if (rank != 0) MPI_Fetch_and_op(&one, &before, MPI_LONG, ranks - 1, 0, MPI_SUM, win);
    MPI_Win_flush_all(win);
  }
  synchronise(win);
  if (rank == 0) CHECK(is_mapped(win) && *counter == (long)STEPS * (ranks - 1));
  if (rank == ranks - 1) CHECK(is_mapped(win) && *counter == (long)STEPS * (ranks - 2));
  conceal(&win);
  free(counter);
}

SCENARIO(overlapping_windows_share_pages, PROMISE) {
  enum { LONGS = PAGE / sizeof(long) };
  long *memory = map_longs(4 * PAGE);
  MPI_Win low = expose(memory, 3 * PAGE), high = expose(memory + LONGS, 3 * PAGE);
  CHECK(heat(low, 3 * PAGE) && heat(high, 3 * PAGE));
  MPI_Win inner = expose(memory + LONGS, PAGE);
  CHECK(is_mapped(inner));
  conceal(&inner);
  add_to_next(low, LONGS, 1);
  conceal(&low);
  CHECK(is_ordinary_memory(memory));
  CHECK_EQUAL(add_to_next(high, 0, 1), 1);
  synchronise(high);
  CHECK_EQUAL(memory[LONGS], 2);
  conceal(&high);
  CHECK(is_ordinary_memory(memory + LONGS));
  munmap(memory, 4 * PAGE);
}

static void map_afresh(long *memory) {
  CHECK(mmap(memory, PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1,
             0) == memory);
}

SCENARIO(a_detached_mapping_is_never_used, PROMISE) {
  long *memory = map_longs(PAGE);
  MPI_Aint own, place;
  MPI_Win win;
  MPI_Get_address(memory, &own);
  MPI_Sendrecv(&own, 1, MPI_AINT, previous, 0, &place, 1, MPI_AINT, next, 0, comm,
               MPI_STATUS_IGNORE);
  MPI_Win_create_dynamic(MPI_INFO_NULL, comm, &win);
  MPI_Win_set_errhandler(win, MPI_ERRORS_RETURN);
  MPI_Win_lock_all(0, win);
  for (long round = 1; round <= 3; round++) {
    MPI_Win_attach(win, memory, PAGE);
    MPI_Barrier(comm);
    CHECK_EQUAL(add_to_next(win, place, round), 0);
    synchronise(win);
    CHECK_EQUAL(*memory, round);
    CHECK(heat_at(win, place, place, PAGE));
    MPI_Win_detach(win, memory);
    CHECK(is_ordinary_memory(memory) && *memory == round);
    map_afresh(memory);
    MPI_Barrier(comm);
    CHECK_ERROR(MPI_Put(&round, 1, MPI_LONG, next, place, 1, MPI_LONG, win), MPI_ERR_RMA_RANGE);
    MPI_Barrier(comm);
  }
  conceal(&win);
  munmap(memory, PAGE);
}

/* Erroneous, but common: the memory goes before its window does, and the address is used again. */
SCENARIO(memory_may_be_replaced_under_an_idle_window, PROMISE) {
  long *memory = map_longs(PAGE);
  memory[1] = 5;
  MPI_Win old = expose(memory, PAGE);
  CHECK(heat(old, PAGE));
  map_afresh(memory);
  MPI_Win win = expose(memory, PAGE);
  CHECK(heat(win, PAGE));
  CHECK_EQUAL(add_to_next(win, 1, 3), 0);
  conceal(&win);
  CHECK_EQUAL(memory[1], 3);
  map_afresh(memory);
  memory[1] = 8;
  conceal(&old);
  CHECK(is_ordinary_memory(memory) && memory[1] == 8);
  munmap(memory, PAGE);
}

/* An allocator's purge: each store must outlast the discard before it. */
SCENARIO(stores_follow_raw_discards, PROMISE) {
  enum { PAGES = 64, LONGS = PAGE / sizeof(long) };
  long *memory = memset(map_longs(PAGES * PAGE), 1, PAGES * PAGE);
  MPI_Win win = expose(memory, PAGES * PAGE);
  CHECK(heat(win, PAGES * PAGE));
  for (long *page = memory; page < memory + PAGES * LONGS; page += LONGS) {
    CHECK(raw_call(SYS_madvise, (long)page, PAGE, MADV_DONTNEED, 0, 0) == 0 && page[1] == 0);
    page[0] = 5;
  }
  synchronise(win);
  for (int page = 0; page < PAGES; page++) CHECK_EQUAL(add_to_next(win, page * LONGS, 0), 5);
  conceal(&win);
  munmap(memory, PAGES * PAGE);
}

SCENARIO(a_raw_call_undoes_a_hooked_protection, PROMISE) {
  long *memory = map_longs(PAGE);
  int ends[2];
  MPI_Win win = expose(memory, PAGE);
  CHECK(heat(win, PAGE) && pipe(ends) == 0);
  CHECK(mprotect(memory, PAGE, PROT_NONE) == 0);
  CHECK(raw_call(SYS_mprotect, (long)memory, PAGE, PROT_READ | PROT_WRITE, 0, 0) == 0);
  CHECK(madvise(memory, PAGE, MADV_DONTNEED) == 0);
  CHECK_EQUAL(write(ends[1], memory, 1), 1);
  conceal(&win);
  munmap(memory, PAGE);
  close(ends[0]);
  close(ends[1]);
}

SCENARIO(raw_protection_outlasts_a_discard, PROMISE) {
  long *memory = map_longs(PAGE);
  int ends[2];
  MPI_Win win = expose(memory, PAGE);
  CHECK(heat(win, PAGE) && pipe(ends) == 0);
  CHECK(raw_call(SYS_mprotect, (long)memory, PAGE, PROT_NONE, 0, 0) == 0);
  CHECK(madvise(memory, PAGE, MADV_DONTNEED) == 0);
  CHECK(write(ends[1], memory, 1) == -1 && errno == EFAULT);
  conceal(&win);
  munmap(memory, PAGE);
  close(ends[0]);
  close(ends[1]);
}
