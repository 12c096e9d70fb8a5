/* Transfers on registered memory. These need TRANSOM_RDMA=always, and four ranks on two hosts. */
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "adoption.h"

enum { BYTES = 1 << 20, LONGS = BYTES / sizeof(long) };

static int far_rank(void) { return (rank + ranks / 2) % ranks; }

static void fill(long *memory, long value) {
  for (int i = 0; i < LONGS; i++) memory[i] = value + i;
}

static void check_filled(const long *memory, long value) {
  for (int i = 0; i < LONGS; i++) {
    if (memory[i] != value + i) FAIL("element %d is %ld, not %ld", i, memory[i], value + i);
  }
}

/* The number of RDMA transfers that this rank has made since the first call. */
static unsigned long long count_transfers(void) {
  static MPI_T_pvar_session session;
  static MPI_T_pvar_handle handle;
  static bool is_started;
  unsigned long long value;
  if (!is_started) {
    int provided, index, count;
    MPI_T_init_thread(MPI_THREAD_SINGLE, &provided);
    MPI_T_pvar_get_index("transom_rdma_transfers", MPI_T_PVAR_CLASS_COUNTER, &index);
    MPI_T_pvar_session_create(&session);
    MPI_T_pvar_handle_alloc(session, index, NULL, &handle, &count);
    MPI_T_pvar_start(session, handle);
    is_started = true;
  }
  CHECK_EQUAL(MPI_T_pvar_read(session, handle, &value), MPI_SUCCESS);
  return value;
}

SCENARIO(rdma_carries_large_transfers_only, ALLOCATE | HEAP | DYNAMIC | PROMISE | BY_NAME) {
  const int far = far_rank();
  long *data = map_longs(BYTES);
  Window window = open_window(LONGS, sizeof(long));
  const unsigned long long before = count_transfers();
  fill(data, 1000 * rank);
  MPI_Win_fence(0, window.win);
  MPI_Put(data, LONGS, MPI_LONG, far, at(&window, far, 0), LONGS, MPI_LONG, window.win);
  MPI_Win_fence(0, window.win);
  check_filled(window.base, 1000 * far);
  CHECK_EQUAL(count_transfers() - before, 1);

  memset(data, 0, BYTES);
  MPI_Get(data, LONGS - 1, MPI_LONG, far, at(&window, far, 0), LONGS - 1, MPI_LONG, window.win);
  MPI_Win_fence(0, window.win);
  CHECK_EQUAL(count_transfers() - before, 1);
  memset(data, 0, BYTES);
  MPI_Get(data, LONGS, MPI_LONG, far, at(&window, far, 0), LONGS, MPI_LONG, window.win);
  MPI_Win_fence(MPI_MODE_NOSUCCEED, window.win);
  check_filled(data, 1000 * rank);
  CHECK_EQUAL(count_transfers() - before, 2);
  close_window(&window);
  munmap(data, BYTES);
}

/* If a transfer passed the lock, or the unlock passed it, a reader would see two ranks' data. */
SCENARIO(rdma_stays_inside_its_lock, HEAP | PROMISE | BY_NAME) {
  long *data = map_longs(BYTES);
  Window window = open_window(LONGS, sizeof(long));
  for (long round = 0; round < 6; round++) {
    fill(data, 1000 * rank + round);
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window.win);
    MPI_Put(data, LONGS, MPI_LONG, 0, 0, LONGS, MPI_LONG, window.win);
    MPI_Win_unlock(0, window.win);
    MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, window.win);
    MPI_Get(data, LONGS, MPI_LONG, 0, 0, LONGS, MPI_LONG, window.win);
    MPI_Win_unlock(0, window.win);
    check_filled(data, data[0]);
  }
  close_window(&window);
  munmap(data, BYTES);
}

SCENARIO(rdma_arrives_before_its_notification, HEAP | PROMISE | BY_NAME) {
  const int far = far_rank();
  long *data = map_longs(BYTES);
  MPI_Count seen;
  Window window = open_window(LONGS, sizeof(long));
  MPIX_Win_set_num_notify(window.win, MPI_INFO_NULL, 1);
  MPI_Win_lock_all(0, window.win);
  for (long round = 1; round <= 3; round++) {
    fill(data, 1000 * rank + round);
    MPIX_Put_notify(data, LONGS, MPI_LONG, far, 0, LONGS, MPI_LONG, 0, window.win);
    MPIX_Win_wait_notify_value(window.win, 0, round, &seen);
    check_filled(window.base, 1000 * far + round);
    settle(&window);
  }
  MPI_Win_unlock_all(window.win);
  close_window(&window);
  munmap(data, BYTES);
}

/* A target lends only what one region holds. */
SCENARIO(rdma_falls_back_to_messages, ONCE | PROMISE | BY_NAME) {
  const int far = far_rank();
  long *memory = map_longs(BYTES), *data = map_longs(BYTES);
  MPI_Aint own, place;
  MPI_Win win;
  MPI_Request request;
  MPI_Win_create_dynamic(MPI_INFO_NULL, comm, &win);
  MPI_Win_attach(win, memory, BYTES / 2);
  MPI_Win_attach(win, memory + LONGS / 2, BYTES / 2);
  MPI_Get_address(memory, &own);
  MPI_Sendrecv(&own, 1, MPI_AINT, far, 0, &place, 1, MPI_AINT, far, 0, comm, MPI_STATUS_IGNORE);
  const unsigned long long before = count_transfers();
  MPI_Win_lock_all(0, win);
  fill(data, 1000 * rank);
  MPI_Put(data, LONGS, MPI_LONG, far, place, LONGS, MPI_LONG, win);
  synchronise(win);
  check_filled(memory, 1000 * far);
  memset(data, 0, BYTES);
  MPI_Rget(data, LONGS, MPI_LONG, far, place, LONGS, MPI_LONG, win, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  check_filled(data, 1000 * rank);
  CHECK_EQUAL(count_transfers(), before);
  conceal(&win);
  munmap(memory, BYTES);
  munmap(data, BYTES);
}

/* Other windows come and go over both ends of the transfers, and the rank forks meanwhile. */
SCENARIO(rdma_meets_adoption_and_fork, ONCE | PROMISE | BY_NAME) {
  enum { PARTS = 4 };
  const int far = far_rank();
  long *memory = map_longs(2 * PARTS * BYTES), *data = memory + PARTS * LONGS;
  MPI_Comm host;
  MPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
  MPI_Win win = expose(memory, PARTS * BYTES), other;
  for (long round = 0; round < 4; round++) {
    for (int part = 0; part < PARTS; part++) fill(data + part * LONGS, rank + 10 * round + part);
    MPI_Win_create(memory, 2 * PARTS * BYTES, 1, MPI_INFO_NULL, host, &other);
    for (int part = 0; part < PARTS; part++) {
      MPI_Put(data + part * LONGS, LONGS, MPI_LONG, far, part * LONGS, LONGS, MPI_LONG, win);
    }
    if (round % 2 == 1) {
      int status;
      const pid_t child = fork();
      if (child == 0) _exit(data[1] == rank + 10 * round + 1 ? 0 : 1);
      CHECK(waitpid(child, &status, 0) == child && status == 0);
    }
    MPI_Win_free(&other);
    synchronise(win);
    for (int part = 0; part < PARTS; part++) {
      check_filled(memory + part * LONGS, far + 10 * round + part);
    }
    MPI_Barrier(comm);
  }
  conceal(&win);
  CHECK(is_ordinary_memory(memory) && is_ordinary_memory(data + PARTS * LONGS - 1));
  MPI_Comm_free(&host);
  munmap(memory, 2 * PARTS * BYTES);
}
