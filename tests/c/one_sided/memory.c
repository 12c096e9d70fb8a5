/* The size, alignment and layout of window memory. */
#include <stddef.h>
#include <sys/mman.h>

#include "window.h"

static MPI_Info info_with(const char *key, const char *value) {
  MPI_Info info;
  MPI_Info_create(&info);
  MPI_Info_set(info, key, value);
  return info;
}

/* Only the first part of a contiguous shared window can be aligned. */
SCENARIO(bases_are_aligned, ALLOCATE | SHARED | PROMISE) {
  Window w = open_window(2 * rank + 3, 1);
  if (flavor == ALLOCATE || rank == 0) CHECK((uintptr_t)w.base % _Alignof(max_align_t) == 0);
  close_window(&w);

  MPI_Info info = info_with("mpi_minimum_memory_alignment", "65536");
  MPI_Info_set(info, "alloc_shared_noncontig", "true");
  w = open_window_with_info(2 * rank + 3, 1, info);
  CHECK_EQUAL((uintptr_t)w.base % 65536, 0);
  close_window(&w);
  MPI_Info_free(&info);
}

SCENARIO(alloc_mem_is_aligned, ONCE | PROMISE) {
  MPI_Info info = info_with("mpi_minimum_memory_alignment", "65536");
  for (MPI_Aint bytes = 1; bytes < 1000000; bytes *= 30) {
    void *plain, *aligned;
    MPI_Alloc_mem(bytes, MPI_INFO_NULL, &plain);
    MPI_Alloc_mem(bytes, info, &aligned);
    CHECK((uintptr_t)plain % _Alignof(max_align_t) == 0 && (uintptr_t)aligned % 65536 == 0);
    memset(plain, 1, bytes);
    memset(aligned, 1, bytes);
    MPI_Free_mem(plain);
    MPI_Free_mem(aligned);
  }
  MPI_Info_free(&info);
}

SCENARIO(alloc_mem_recycles_only_freed_memory, ONCE) {
  enum { LIVE = 100 };
  unsigned char *blocks[LIVE] = {NULL};
  MPI_Aint sizes[LIVE] = {0};
  for (int step = 0; step < 10 * LIVE; step++) {
    const int slot = step * 37 % LIVE;
    for (MPI_Aint i = 0; i < sizes[slot]; i += 101) CHECK_EQUAL(blocks[slot][i], slot + 1);
    if (blocks[slot]) MPI_Free_mem(blocks[slot]);
    sizes[slot] = 1 + step * 7919 % 60000;
    MPI_Alloc_mem(sizes[slot], MPI_INFO_NULL, &blocks[slot]);
    memset(blocks[slot], slot + 1, sizes[slot]);
  }
  for (int slot = 0; slot < LIVE; slot++) MPI_Free_mem(blocks[slot]);
}

/* It either gives the target's memory, or size 0. */
SCENARIO(shared_query_on_any_flavor, FIXED) {
  enum { COUNT = 5000 };
  Window w = open_window(COUNT, sizeof(int));
  int *theirs, unit;
  MPI_Aint bytes;
  MPI_Win_lock_all(0, w.win);
  ((int *)w.base)[COUNT - 1] = rank + 1;
  settle(&w);
  MPI_Win_shared_query(w.win, next, &bytes, &unit, &theirs);
  CHECK(bytes == w.bytes || (bytes == 0 && flavor != SHARED));
  if (bytes > 0) CHECK(unit == sizeof(int) && theirs[COUNT - 1] == next + 1);
  MPI_Win_unlock_all(w.win);
  close_window(&w);
}

SCENARIO(shared_query_skips_empty_parts, SHARED) {
  Window w = open_window(rank == ranks - 1 ? 5 : 0, 2);
  void *first, *last;
  MPI_Aint bytes, unit;
  MPI_Win_shared_query_c(w.win, ranks - 1, &bytes, &unit, &last);
  MPI_Win_shared_query_c(w.win, MPI_PROC_NULL, &bytes, &unit, &first);
  CHECK(bytes == 10 && unit == 2 && first == last);
  close_window(&w);
}

SCENARIO(empty_scattered_parts_are_null, SHARED | PROMISE) {
  MPI_Info info = info_with("alloc_shared_noncontig", "true");
  Window w = open_window_with_info(rank % 2, 1, info);
  for (int owner = 0; owner < ranks; owner++) {
    void *base;
    MPI_Aint bytes;
    int unit;
    MPI_Win_shared_query(w.win, owner, &bytes, &unit, &base);
    CHECK(bytes == owner % 2 && (base != NULL) == (bytes != 0));
  }
  close_window(&w);
  MPI_Info_free(&info);
}

/* It is also larger than a container's /dev/shm. Only its last page is touched. */
SCENARIO(window_past_4_gib, ALLOCATE | SHARED | HEAP | PROMISE) {
  const MPI_Aint far = ((MPI_Aint)1 << 32) + 4096, bytes = rank == 0 ? far + ranks : 0;
  const char mark = (char)(rank + 1);
  char *base = flavor == HEAP ? malloc(bytes) : NULL;
  MPI_Win win;
  MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
  const int code = flavor == HEAP ? MPI_Win_create_c(base, bytes, 1, MPI_INFO_NULL, comm, &win)
                   : flavor == ALLOCATE
                       ? MPI_Win_allocate_c(bytes, 1, MPI_INFO_NULL, comm, &base, &win)
                       : MPI_Win_allocate_shared_c(bytes, 1, MPI_INFO_NULL, comm, &base, &win);
  if (code != MPI_SUCCESS) { /* Right on a small machine. */
    CHECK_ERROR(code, MPI_ERR_NO_MEM);
    return;
  }
  MPI_Win_fence(0, win);
  MPI_Put(&mark, 1, MPI_CHAR, 0, far + rank, 1, MPI_CHAR, win);
  MPI_Win_fence(0, win);
  for (int i = 0; i < ranks && rank == 0; i++) CHECK_EQUAL(base[far + i], i + 1);
  MPI_Win_free(&win);
  if (flavor == HEAP) free(base);
}

SCENARIO(a_new_window_shows_nothing_of_an_old_one, ALLOCATE | SHARED | PROMISE) {
  enum { BYTES = 3 * 4096 };
  for (int round = 0; round < 3; round++) {
    char *base, byte = 1;
    MPI_Win win;
    MPI_Info info;
    MPI_Info_create(&info);
    MPI_Info_set(info, "alloc_shared_noncontig", "true");
    (flavor == SHARED ? MPI_Win_allocate_shared : MPI_Win_allocate)(BYTES, 1, info, comm, &base,
                                                                    &win);
    MPI_Info_free(&info);
    for (int i = 0; i < BYTES; i++) CHECK_EQUAL(base[i], 0);
    memset(base, 7 + round, BYTES);
    MPI_Win_fence(0, win);
    MPI_Get(&byte, 1, MPI_CHAR, next, BYTES - 1, 1, MPI_CHAR, win);
    MPI_Win_fence(0, win);
    CHECK_EQUAL(byte, 7 + round);
    CHECK_EQUAL(mprotect(base, BYTES, PROT_READ), 0);
    MPI_Win_free(&win);
  }
}
