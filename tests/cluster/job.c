/* Every rank exchanges data with every other, says who it is, and then does what argv[1] names. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum { LONGS = 1 << 17 };

static int rank, ranks;
static long *memory, data[LONGS];
static MPI_Win win;

static void require(int holds, const char *fault) {
  if (holds) return;
  fprintf(stderr, "rank %d: %s\n", rank, fault);
  MPI_Abort(MPI_COMM_WORLD, 1);
}

static void count_at_everyone(void) {
  const long one = 1;
  for (int target = 0; target < ranks; target++)
    MPI_Accumulate(&one, 1, MPI_LONG, target, LONGS, 1, MPI_LONG, MPI_SUM, win);
  MPI_Win_flush_all(win);
}

static void exchange(void) {
  for (int i = 0; i < LONGS; i++) data[i] = rank + i;
  MPI_Put(data, LONGS, MPI_LONG, (rank + 1) % ranks, 0, LONGS, MPI_LONG, win);
  count_at_everyone();
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Win_sync(win);
  require(memory[LONGS] == ranks, "an accumulate is lost");
  for (int i = 0; i < LONGS; i++)
    require(memory[i] == (rank + ranks - 1) % ranks + i, "a put is wrong");
  MPI_Barrier(MPI_COMM_WORLD);
}

static void introduce(void) {
  char name[MPI_MAX_PROCESSOR_NAME];
  int length, neighbours;
  MPI_Comm host;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
  MPI_Comm_size(host, &neighbours);
  MPI_Comm_free(&host);
  MPI_Get_processor_name(name, &length);
  printf("%d %s %d %d\n", rank, name, neighbours, getpid());
  fflush(stdout);
}

static long peak_kib(void) {
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss;
}

/* Rank 0 issues 128 MiB of each kind with no flush, at first behind a lock that rank 1 holds. */
static void flood(void) {
  enum { PIECE = 512, PIECES = 1 << 15, MOST_KIB = 48 << 10 };
  const long before = peak_kib();
  MPI_Win_unlock_all(win);
  MPI_Barrier(MPI_COMM_WORLD);
  if (rank == 1) MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, 0, win);
  MPI_Barrier(MPI_COMM_WORLD);
  if (rank == 1) {
    sleep(1);
    MPI_Win_unlock(1, win);
  }
  MPI_Win_lock_all(0, win);
  if (rank == 0) {
    for (int i = 0; i < PIECES; i++) MPI_Put(data, PIECE, MPI_LONG, 1, 0, PIECE, MPI_LONG, win);
    for (int i = 0; i < PIECES; i++)
      MPI_Get(data + PIECE, PIECE, MPI_LONG, 1, PIECE, PIECE, MPI_LONG, win);
  }
  MPI_Win_flush_all(win);
  MPI_Barrier(MPI_COMM_WORLD);
  require(peak_kib() - before < MOST_KIB, "the flood took over 48 MiB");
}

static void read_handlers(void (*handlers[NSIG])(int)) {
  /* The signals above SIGSYS include glibc's own. */
  for (int number = 1; number <= SIGSYS; number++) {
    struct sigaction action;
    sigaction(number, NULL, &action);
    handlers[number] = action.sa_handler;
  }
}

int main(int argc, char **argv) {
  const char *task = argc > 1 ? argv[1] : "";
  void (*before[NSIG])(int) = {0}, (*after[NSIG])(int) = {0};
  read_handlers(before);
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  memory = calloc(LONGS + 1, sizeof(long));
  MPI_Win_create(memory, (LONGS + 1) * sizeof(long), sizeof(long), MPI_INFO_NULL, MPI_COMM_WORLD,
                 &win);
  MPI_Win_lock_all(0, win);
  exchange();
  read_handlers(after);
  introduce();

  for (int number = 1; number < NSIG && strcmp(task, "handlers") == 0; number++) {
    /* Transom itself takes the signals of a crash that nobody handles, to print a backtrace. */
    Dl_info owner;
    const int is_transoms = before[number] == SIG_DFL && dladdr((void *)after[number], &owner) &&
                            strstr(owner.dli_fname, "libmpi_abi");
    require(after[number] == before[number] || is_transoms, "a signal handler was replaced");
  }
  if (strcmp(task, "flood") == 0) flood();
  while (strcmp(task, "talk") == 0) {
    count_at_everyone();
    usleep(20000);
  }
  /* Rank 0 idles outside MPI, and the others inside. */
  if (strcmp(task, "idle") == 0) {
    if (rank == 0) sleep(100);
    MPI_Barrier(MPI_COMM_WORLD);
  }
  MPI_Win_unlock_all(win);
  MPI_Win_free(&win);
  MPI_Finalize();
  free(memory);
}
