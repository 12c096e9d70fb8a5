/* Runs a program of model.py. Each line of its file is a rank, a verb and three numbers. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CELLS = 2, MOST_STEPS = 1000 };

static MPI_Win win;
static int *cells, buffers[MOST_STEPS], sum;

static MPI_Group group_of(int members) {
  int ranks[8], count = 0;
  MPI_Group all, some;
  for (int rank = 0; rank < 8; rank++) {
    if (members >> rank & 1) ranks[count++] = rank;
  }
  MPI_Win_get_group(win, &all);
  MPI_Group_incl(all, count, ranks, &some);
  return some;
}

static void await_flag(int rank, int flag) {
  for (int value = 0; value == 0; MPI_Win_flush(rank, win)) {
    MPI_Fetch_and_op(NULL, &value, MPI_INT, rank, CELLS + flag, MPI_NO_OP, win);
  }
}

static void run(const char *verb, int peer, int cell, int number) {
  int *buffer = &buffers[number], token = 0, result;
  static const int one = 1;
  MPI_Comm world = MPI_COMM_WORLD;
  MPI_Request request;
#define ON(name) else if (strcmp(verb, name) == 0)
  if (strcmp(verb, "put") == 0) MPI_Put(buffer, 1, MPI_INT, peer, cell, 1, MPI_INT, win);
  ON("get") MPI_Get(buffer, 1, MPI_INT, peer, cell, 1, MPI_INT, win);
  ON("add") MPI_Accumulate(buffer, 1, MPI_INT, peer, cell, 1, MPI_INT, MPI_SUM, win);
  ON("load") sum += cells[cell];
  ON("store") cells[cell] = number;
  ON("reuse") *buffer = -1 - number;
  ON("flush") MPI_Win_flush(peer, win);
  ON("flush_local") MPI_Win_flush_local(peer, win);
  ON("fence") MPI_Win_fence(number ? MPI_MODE_NOSUCCEED : 0, win);
  ON("lock") MPI_Win_lock(number ? MPI_LOCK_EXCLUSIVE : MPI_LOCK_SHARED, peer, 0, win);
  ON("unlock") MPI_Win_unlock(peer, win);
  ON("lock_all") MPI_Win_lock_all(0, win);
  ON("unlock_all") MPI_Win_unlock_all(win);
  ON("post") MPI_Win_post(group_of(peer), 0, win);
  ON("start") MPI_Win_start(group_of(1 << peer), 0, win);
  ON("complete") MPI_Win_complete(win);
  ON("wait") MPI_Win_wait(win);
  ON("send") MPI_Send(&token, 1, MPI_INT, peer, 0, world);
  ON("receive") MPI_Recv(&token, 1, MPI_INT, peer, 0, world, MPI_STATUS_IGNORE);
  ON("barrier") MPI_Barrier(world);
  ON("broadcast") MPI_Bcast(&token, 1, MPI_INT, peer, world);
  ON("scan") MPI_Scan(&token, &result, 1, MPI_INT, MPI_SUM, world);
  ON("reduce") {
    MPI_Ireduce(&token, &result, 1, MPI_INT, MPI_SUM, peer, world, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
  }
  ON("raise") {
    MPI_Accumulate(&one, 1, MPI_INT, peer, CELLS + number, 1, MPI_INT, MPI_REPLACE, win);
    MPI_Win_flush_local(peer, win);
  }
  ON("await") await_flag(peer, number);
  else abort();
}

int main(int argc, char **argv) {
  int own, rank, peer, cell, number;
  char verb[16];
  const MPI_Aint bytes = (CELLS + MOST_STEPS) * sizeof(int);
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &own);
  MPI_Win_allocate(bytes, sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &cells, &win);
  memset(cells, 0, bytes);
  MPI_Barrier(MPI_COMM_WORLD);
  FILE *file = fopen(argv[1], "r");
  while (fscanf(file, "%d %15s %d %d %d", &rank, verb, &peer, &cell, &number) == 5) {
    if (rank == own) run(verb, peer, cell, number);
  }
  MPI_Win_free(&win);
  MPI_Finalize();
  return 0;
}
