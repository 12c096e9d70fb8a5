/* What goes by RDMA, and its order against messages. */
#include <sys/mman.h>

#include "rdma.h"

/* If a transfer passed the lock, or the unlock passed it, a reader would see two ranks' data. */
SCENARIO(rdma_stays_inside_its_lock, HEAP | PROMISE) {
  const int bytes = (int)roomy_bytes();
  long *data = map_pages(NULL, bytes);
  Window w = open_window(bytes, 1);
  for (long round = 0; round < 4; round++) {
    fill(data, bytes, 1000 * rank + round);
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, w.win);
    MPI_Put(data, bytes, MPI_BYTE, 0, 0, bytes, MPI_BYTE, w.win);
    MPI_Win_unlock(0, w.win);
    MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, w.win);
    MPI_Get(data, bytes, MPI_BYTE, 0, 0, bytes, MPI_BYTE, w.win);
    MPI_Win_unlock(0, w.win);
    check_filled(data, bytes, data[0]);
  }
  close_window(&w);
  munmap(data, bytes);
}

SCENARIO(rdma_arrives_before_its_notification, HEAP | PROMISE) {
  const int bytes = (int)roomy_bytes(), far = far_rank();
  long *data = map_pages(NULL, bytes);
  MPI_Count seen;
  Window w = open_window(bytes, 1);
  MPIX_Win_set_num_notify(w.win, MPI_INFO_NULL, 1);
  MPI_Win_lock_all(0, w.win);
  for (long round = 1; round <= 3; round++) {
    fill(data, bytes, 1000 * rank + round);
    MPIX_Put_notify(data, bytes, MPI_BYTE, far, 0, bytes, MPI_BYTE, 0, w.win);
    MPIX_Win_wait_notify_value(w.win, 0, round, &seen);
    check_filled(w.base, bytes, 1000 * far + round);
    settle(&w);
  }
  MPI_Win_unlock_all(w.win);
  close_window(&w);
  munmap(data, bytes);
}

SCENARIO(only_long_blocks_go_by_rdma, ALLOCATE | PROMISE) {
  enum { BYTES = 64 << 10 };
  static long data[BYTES / 8];
  Window w = open_window(2 * BYTES, 1);
  for (int block = 8; block <= 16 << 10; block *= 2048) {
    MPI_Datatype spaced;
    MPI_Type_vector(BYTES / block, block, 2 * block, MPI_BYTE, &spaced);
    MPI_Type_commit(&spaced);
    const long transfers = count_transfers();
    fill(data, BYTES, block);
    MPI_Win_fence(0, w.win);
    MPI_Put(data, BYTES, MPI_BYTE, far_rank(), 0, 1, spaced, w.win);
    MPI_Win_fence(0, w.win);
    for (int at = 0; at < BYTES; at += block)
      check_filled((long *)w.base + at / 4, block, block + at / 8);
    CHECK_EQUAL(count_transfers() - transfers, block == 8 ? 0 : BYTES / block);
    MPI_Type_free(&spaced);
  }
  close_window(&w);
}

SCENARIO(long_messages_are_read_in_place, ONCE | PROMISE) {
  const int bytes = (int)roomy_bytes(), far = far_rank();
  long *sent = map_pages(NULL, bytes), *received = map_pages(NULL, bytes);
  for (long round = 0; round < 3; round++) {
    const long transfers = count_transfers();
    MPI_Request request;
    fill(sent, bytes, round + rank);
    MPI_Isend(sent, bytes, MPI_BYTE, far, 0, comm, &request);
    /* Once, the request to send waits for its receive. */
    if (round == 2) MPI_Probe(far, 0, comm, MPI_STATUS_IGNORE);
    MPI_Recv(received, bytes, MPI_BYTE, far, 0, comm, MPI_STATUS_IGNORE);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    check_filled(received, bytes, round + far);
    MPI_Barrier(comm);
    if (round > 0) CHECK_EQUAL(count_transfers() - transfers, 1);
  }
  long transfers = count_transfers();
  fill(sent, bytes, 0);
  MPI_Allreduce(sent, received, bytes / 8, MPI_LONG, MPI_SUM, comm);
  for (long i = 0; i < bytes / 8; i++) CHECK(received[i] == i * ranks);
  transfers = count_transfers() - transfers;
  MPI_Allreduce(MPI_IN_PLACE, &transfers, 1, MPI_LONG, MPI_SUM, comm);
  CHECK(transfers > 0);
  munmap(sent, bytes);
  munmap(received, bytes);
}

/* Only an adapter has atomics. The other ranks go on adding while the last one sends its vector. */
SCENARIO(a_long_accumulate_ends_adapter_atomics, ALLOCATE | HEAP | DYNAMIC | PROMISE | BY_NAME) {
  enum { WORDS = 1024, ROUNDS = 24 };
  static int64_t ones[WORDS];
  int64_t old, last = -1;
  MPI_Info info;
  for (int i = 0; i < WORDS; i++) ones[i] = 1;
  MPI_Info_create(&info);
  MPI_Info_set(info, "accumulate_ops", "same_op");
  Window w = open_window_with_info(WORDS, 8, info);
  const MPI_Aint place = at(&w, 0, 0);
  const long at_first = count_transfers();
  long transfers = 0;
  MPI_Win_lock_all(0, w.win);
  for (int round = 0; round <= ROUNDS; round++) {
    if (round == 1) CHECK_EQUAL(count_transfers() - at_first, 1);
    if (round == 1 || round == ROUNDS) settle(&w);
    if (round == 4 && rank == ranks - 1)
      MPI_Accumulate(ones, WORDS, MPI_INT64_T, 0, place, WORDS, MPI_INT64_T, MPI_SUM, w.win);
    transfers = count_transfers();
    MPI_Fetch_and_op(ones, &old, MPI_INT64_T, 0, place, MPI_SUM, w.win);
    MPI_Win_flush(0, w.win);
    CHECK(old > last);
    last = old;
  }
  CHECK_EQUAL(count_transfers(), transfers);
  CHECK(transfers - at_first <= ROUNDS);
  settle(&w);
  for (int i = 0; rank == 0 && i < WORDS; i++)
    CHECK_EQUAL(((int64_t *)w.base)[i], i == 0 ? (ROUNDS + 1) * ranks + 1 : 1);
  MPI_Win_unlock_all(w.win);
  close_window(&w);
  MPI_Info_free(&info);
}
