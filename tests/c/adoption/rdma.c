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

/* A key leads to one region only. */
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
  MPI_Win_lock_all(0, win);
  fill(data, 1000 * rank);
  MPI_Put(data, LONGS, MPI_LONG, far, place, LONGS, MPI_LONG, win);
  synchronise(win);
  check_filled(memory, 1000 * far);
  memset(data, 0, BYTES);
  MPI_Rget(data, LONGS, MPI_LONG, far, place, LONGS, MPI_LONG, win, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  check_filled(data, 1000 * rank);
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
