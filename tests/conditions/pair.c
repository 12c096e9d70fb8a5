/* usage: pair [openmp | timer]
 * Rank 0 uses rank 1's heap until that is adopted, and then again while rank 1 is stopped, which
 * only the mapped route can do. Rank 1 prints its route and the reason. */
#include <mpi.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { TARGET = 1, LONGS = 2048, COUNTER = 1000, SLOT, ROUNDS = 200, UPDATES = 200, SKIPPED = 77 };

static long *memory, updates;
static MPI_Win win;

static void require(bool condition, const char *what) {
  if (condition) return;
  fprintf(stderr, "it is false that %s\n", what);
  MPI_Abort(MPI_COMM_WORLD, 1);
}

static void *tick(void *nothing) {
  for (;;) usleep(1000);
  return nothing;
}

/* The workers spin once it is over. */
static void compute_step(void) {
#ifdef _OPENMP
#pragma omp parallel for num_threads(2)
  for (int i = 0; i < COUNTER; i++) memory[i]++;
#else
  MPI_Abort(MPI_COMM_WORLD, SKIPPED);
#endif
}

static void use_target(void) {
  const long one = 1;
  long before[UPDATES], seen;
  MPI_Win_lock(MPI_LOCK_EXCLUSIVE, TARGET, 0, win);
  for (int i = 0; i < UPDATES; i++) {
    MPI_Fetch_and_op(&one, &before[i], MPI_LONG, TARGET, COUNTER, MPI_SUM, win);
  }
  MPI_Put(&updates, 1, MPI_LONG, TARGET, SLOT, 1, MPI_LONG, win);
  MPI_Win_flush(TARGET, win);
  MPI_Get(&seen, 1, MPI_LONG, TARGET, SLOT, 1, MPI_LONG, win);
  MPI_Win_unlock(TARGET, win);
  require(seen == updates && before[UPDATES - 1] == updates + UPDATES - 1, "the data are right");
  updates += UPDATES;
}

static void read_info(const char *key, char value[MPI_MAX_INFO_VAL]) {
  int length = MPI_MAX_INFO_VAL, found;
  MPI_Info info;
  MPI_Win_get_info(win, &info);
  MPI_Info_get_string(info, key, &length, value, &found);
  MPI_Info_free(&info);
  require(found, "the window has the key");
}

static bool is_stopped(int process) {
  char path[64], state = 0;
  snprintf(path, sizeof path, "/proc/%d/stat", process);
  FILE *file = fopen(path, "r");
  require(file && fscanf(file, "%*d %*s %c", &state) == 1, "the target's state can be read");
  fclose(file);
  return state == 'T';
}

static void use_stopped_target(int process) {
  use_target(); /* The origin may first have to learn of the route. */
  use_target();
  require(kill(process, SIGSTOP) == 0, "the target can be stopped");
  while (!is_stopped(process)) usleep(1000);
  use_target();
  kill(process, SIGCONT);
}

int main(int argc, char **argv) {
  const char *company = argc > 1 ? argv[1] : "";
  int rank, provided, is_adopted = false, target_process = getpid();
  char route[MPI_MAX_INFO_VAL], reason[MPI_MAX_INFO_VAL];
  pthread_t timer;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Bcast(&target_process, 1, MPI_INT, TARGET, MPI_COMM_WORLD);
  if (strcmp(company, "timer") == 0) {
    require(pthread_create(&timer, NULL, tick, NULL) == 0, "a thread starts");
  }
  memory = calloc(LONGS, sizeof(long));
  MPI_Win_create(memory, LONGS * sizeof(long), sizeof(long), MPI_INFO_NULL, MPI_COMM_WORLD, &win);
  for (int round = 0; round < ROUNDS && !is_adopted; round++) {
    if (strcmp(company, "openmp") == 0) compute_step();
    if (rank == 0) use_target();
    MPI_Barrier(MPI_COMM_WORLD);
    read_info("transom_route", route);
    is_adopted = strcmp(route, "messaged") != 0;
    MPI_Bcast(&is_adopted, 1, MPI_INT, TARGET, MPI_COMM_WORLD);
  }
  if (rank == 0 && is_adopted) use_stopped_target(target_process);
  MPI_Barrier(MPI_COMM_WORLD);
  read_info("transom_route_reason", reason);
  if (rank == TARGET) printf("%s: %s\n", route, reason);
  MPI_Win_free(&win);
  free(memory);
  MPI_Finalize();
  return 0;
}
