/* The kernel copies long messages, puts and gets straight between ranks, where it allows that. */
#define _GNU_SOURCE
#include <sys/mman.h>
#include <sys/uio.h>
#include <unistd.h>

#include "adoption.h"
#include "counters.h"

static long pattern(int owner, long index, long round) {
  return (index * 64 + owner) * 1000 + round;
}

static void fill(long *memory, long count, long round) {
  for (long i = 0; i < count; i++) memory[i] = pattern(rank, i, round);
}

static void check_from(int owner, const long *memory, long count, long round) {
  for (long i = 0; i < count; i++) {
    if (memory[i] != pattern(owner, i, round))
      FAIL("element %ld of %ld is %ld in round %ld", i, count, memory[i], round);
  }
}

/* Collective. */
static bool may_read(int peer, int reader) {
  long own[2] = {getpid(), (long)&own}, other[2], copy[2];
  MPI_Sendrecv(own, 2, MPI_LONG, reader, 0, other, 2, MPI_LONG, peer, 0, comm, MPI_STATUS_IGNORE);
  const struct iovec here = {copy, sizeof copy}, there = {(void *)other[1], sizeof copy};
  const bool is_allowed = process_vm_readv((pid_t)other[0], &here, 1, &there, 1, 0) > 0;
  MPI_Barrier(comm);
  return is_allowed && getenv("TRANSOM_SINGLE_COPY") == NULL;
}

static long count_copies(void) { return read_counter("transom_single_copies"); }

SCENARIO(long_messages_are_copied_once, PROMISE) {
  enum { MOST = (20 << 20) / sizeof(long) + 3 };
  const long counts[] = {8193, 100001, (8 << 20) / sizeof(long) + 1, MOST};
  long *sent = map_longs(MOST * sizeof(long)), *received = map_longs((MOST + 1) * sizeof(long));
  const bool is_possible = may_read(previous, next);
  for (int round = 0; round < LENGTH(counts); round++) {
    const int count = (int)counts[round];
    const long before = count_copies();
    fill(sent, count, round);
    received[count] = -1;
    /* One after another, so that each sender is idle. */
    if (rank == 0) MPI_Send(sent, count, MPI_LONG, next, 0, comm);
    MPI_Recv(received, MOST, MPI_LONG, previous, 0, comm, MPI_STATUS_IGNORE);
    if (rank != 0) MPI_Send(sent, count, MPI_LONG, next, 0, comm);
    check_from(previous, received, count, round);
    CHECK_EQUAL(received[count], -1);
    if (getenv("DENY") == NULL) CHECK_EQUAL(count_copies() > before, is_possible);
  }
  munmap(sent, MOST * sizeof(long));
  munmap(received, (MOST + 1) * sizeof(long));
}

SCENARIO(a_long_message_stops_at_the_end_of_its_buffer, ONCE) {
  enum { COUNT = 1 << 16 };
  long *sent = map_longs(COUNT * sizeof(long)), *received = map_longs(COUNT * sizeof(long));
  MPI_Request request;
  fill(sent, COUNT, 0);
  MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
  MPI_Isend(sent, COUNT, MPI_LONG, next, 0, comm, &request);
  CHECK_ERROR(MPI_Recv(received, COUNT / 2, MPI_LONG, previous, 0, comm, MPI_STATUS_IGNORE),
              MPI_ERR_TRUNCATE);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  check_from(previous, received, COUNT / 2, 0);
  CHECK_EQUAL(received[COUNT / 2], 0);
  munmap(sent, COUNT * sizeof(long));
  munmap(received, COUNT * sizeof(long));
}

SCENARIO(private_windows_are_copied_once_until_adopted, PROMISE) {
  enum { COUNT = 512 };
  long *memory = map_longs(PAGE), own[COUNT];
  const bool is_possible = may_read(next, previous);
  MPI_Win win = expose(memory, PAGE);
  const long before = count_copies();
  long round = 0;
  /* Nothing else tells the target that adoption would pay. */
  for (int are_all_mapped = 0; !are_all_mapped; round++) {
    CHECK(round < 5000);
    for (int repeat = 0; repeat < 50; repeat++) {
      fill(own, COUNT, round + repeat);
      MPI_Put(own, COUNT, MPI_LONG, next, 0, COUNT, MPI_LONG, win);
      MPI_Win_flush(next, win);
      memset(own, 0, sizeof own);
      MPI_Get(own, COUNT, MPI_LONG, next, 0, COUNT, MPI_LONG, win);
      MPI_Win_flush(next, win);
      check_from(rank, own, COUNT, round + repeat);
    }
    MPI_Allreduce(&(int){is_mapped(win)}, &are_all_mapped, 1, MPI_INT, MPI_LAND, comm);
  }
  if (getenv("DENY") == NULL) CHECK_EQUAL(count_copies() > before, is_possible);
  conceal(&win);
  check_from(previous, memory, COUNT, round - 1 + 49);
  munmap(memory, PAGE);
}

/* Rank 0 adopts pages and gives them back, again and again, while the kernel copies to and from
 * them for rank 1. The copies are long and follow each other closely, so that most swaps meet one.
 */
SCENARIO(single_copies_survive_swaps, PROMISE) {
  enum { COUNT = 1 << 17, BYTES = COUNT * sizeof(long), SWAPS = 30, VERSIONS = 4 };
  long *memory = map_longs(BYTES), *own = map_longs(BYTES), *sent = map_longs(2 * BYTES);
  fill(memory, COUNT, 0);
  fill(sent, 2 * COUNT, 0);
  MPI_Info info;
  MPI_Win watched;
  MPI_Comm others;
  MPI_Request end;
  MPI_Comm_split(comm, rank == 1, 0, &others);
  MPI_Info_create(&info);
  MPI_Info_set(info, "transom_adoption", "false");
  MPI_Win_create(memory, BYTES, sizeof(long), info, comm, &watched);
  MPI_Info_free(&info);
  MPI_Win_lock_all(0, watched);
  int swappers;
  MPI_Comm_size(others, &swappers);
  for (int swap = 0; swap < SWAPS && rank != 1 && swappers > 1; swap++) {
    MPI_Win win;
    MPI_Win_create(memory, BYTES, sizeof(long), MPI_INFO_NULL, others, &win);
    MPI_Win_lock_all(0, win);
    for (int is_done = 0, round = 0; !is_done; round++) {
      CHECK(round < 5000);
      for (int i = 0; i < 4 && rank != 0; i++) {
        MPI_Get(own, COUNT, MPI_LONG, 0, 0, COUNT, MPI_LONG, win);
        MPI_Win_flush(0, win);
      }
      MPI_Allreduce(&(int){rank == 0 && is_mapped(win)}, &is_done, 1, MPI_INT, MPI_LOR, others);
    }
    conceal(&win);
  }
  MPI_Ibarrier(comm, &end);
  for (int is_over = 0; !is_over && rank == 1; MPI_Test(&end, &is_over, MPI_STATUS_IGNORE)) {
    for (const long *version = sent; version < sent + VERSIONS; version++) {
      MPI_Put(version, COUNT, MPI_LONG, 0, 0, COUNT, MPI_LONG, watched);
      MPI_Win_flush(0, watched);
      MPI_Get(own, COUNT, MPI_LONG, 0, 0, COUNT, MPI_LONG, watched);
      MPI_Win_flush(0, watched);
      CHECK(memcmp(own, version, BYTES) == 0);
    }
  }
  MPI_Wait(&end, MPI_STATUS_IGNORE);
  conceal(&watched);
  MPI_Comm_free(&others);
  munmap(memory, BYTES);
  munmap(own, BYTES);
  munmap(sent, 2 * BYTES);
}
