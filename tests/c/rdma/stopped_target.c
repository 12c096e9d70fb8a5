/* Rank 0 works on a rank of the other host while that process is stopped. */
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

#include "rdma.h"

static bool is_stopped(pid_t process) {
  char path[64], state = 0;
  snprintf(path, sizeof path, "/proc/%d/stat", process);
  FILE *file = fopen(path, "r");
  CHECK(file != NULL && fscanf(file, "%*d %*s %c", &state) == 1);
  fclose(file);
  return state == 'T';
}

/* Collective. Rank 0 runs the body twice: to connect and fetch a key, and with the target stopped.
 */
static void with_target_stopped(const Window *w, void (*body)(const Window *, int target)) {
  const int target = ranks / 2;
  int process = getpid();
  MPI_Bcast(&process, 1, MPI_INT, target, comm);
  if (rank == 0) {
    body(w, target);
    kill(process, SIGSTOP);
    while (!is_stopped(process)) usleep(1000);
    body(w, target);
    kill(process, SIGCONT);
  }
  MPI_Barrier(comm);
}

static void put_flush_and_get(const Window *w, int target) {
  static long round;
  long *data = map_pages(NULL, w->bytes);
  for (long bytes = 8; bytes <= w->bytes; bytes *= bytes < w->bytes / 8 ? 8 : 2) {
    const int count = (int)bytes / 8;
    fill(data, bytes, ++round);
    MPI_Put(data, count, MPI_LONG, target, at(w, target, 0), count, MPI_LONG, w->win);
    MPI_Win_flush(target, w->win);
    memset(data, 0, bytes);
    MPI_Get(data, count, MPI_LONG, target, at(w, target, 0), count, MPI_LONG, w->win);
    MPI_Win_flush(target, w->win);
    check_filled(data, bytes, round);
  }
  munmap(data, w->bytes);
}

SCENARIO(passive_epochs_need_no_target, ALLOCATE | HEAP | DYNAMIC | PROMISE) {
  Window w = open_window(roomy_bytes() / 8, 8);
  MPI_Win_lock_all(0, w.win);
  with_target_stopped(&w, put_flush_and_get);
  MPI_Win_unlock_all(w.win);
  if (rank == 0) MPI_Win_lock(MPI_LOCK_EXCLUSIVE, ranks / 2, 0, w.win);
  with_target_stopped(&w, put_flush_and_get);
  if (rank == 0) MPI_Win_unlock(ranks / 2, w.win);
  close_window(&w);
}

/* An active epoch has no flush, so this reads the first half and writes the second. */
static void request_get_and_put(const Window *w, int target) {
  const long half = w->bytes / 2;
  const int count = (int)half / 8;
  long *data = map_pages(NULL, half);
  MPI_Request request;
  MPI_Rget(data, count, MPI_LONG, target, at(w, target, 0), count, MPI_LONG, w->win, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  check_filled(data, half, 7);
  MPI_Rput(data, count, MPI_LONG, target, at(w, target, count), count, MPI_LONG, w->win, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  munmap(data, half);
}

SCENARIO(active_epochs_need_no_target, ALLOCATE | HEAP | DYNAMIC | PROMISE) {
  const int target = ranks / 2;
  const long half = roomy_bytes() / 2;
  Window w = open_window(half / 4, 8);
  long *second_half = (long *)w.base + half / 8;
  MPI_Group partner = group_of(far_rank());
  fill(w.base, half, 7);
  MPI_Win_fence(0, w.win);
  with_target_stopped(&w, request_get_and_put);
  MPI_Win_fence(MPI_MODE_NOSUCCEED, w.win);
  if (rank == target) check_filled(second_half, half, 7);

  memset(second_half, 0, half);
  if (rank == target) MPI_Win_post(partner, 0, w.win);
  if (rank == 0) MPI_Win_start(partner, 0, w.win);
  with_target_stopped(&w, request_get_and_put);
  if (rank == 0) MPI_Win_complete(w.win);
  if (rank == target) MPI_Win_wait(w.win);
  if (rank == target) check_filled(second_half, half, 7);
  MPI_Group_free(&partner);
  close_window(&w);
}

static void add_and_swap(const Window *w, int target) {
  const int64_t five = 5, zero = 0;
  int64_t added = -1, swapped = -1;
  MPI_Fetch_and_op(&five, &added, MPI_INT64_T, target, at(w, target, 0), MPI_SUM, w->win);
  MPI_Compare_and_swap(&zero, &five, &swapped, MPI_INT64_T, target, at(w, target, 0), w->win);
  MPI_Win_flush(target, w->win);
  CHECK(added == 0 && swapped == 5);
}

/* Only an adapter has atomics. */
SCENARIO(hinted_atomics_need_no_target, ALLOCATE | HEAP | DYNAMIC | PROMISE | BY_NAME) {
  const char *const hints[][2] = {{"acc_single_intrinsic", "true"},
                                  {"mpi_accumulate_granularity", "8"},
                                  {"accumulate_ops", "same_op"}};
  for (int hint = 0; hint < 3; hint++) {
    MPI_Info info;
    MPI_Info_create(&info);
    MPI_Info_set(info, hints[hint][0], hints[hint][1]);
    Window w = open_window_with_info(1, 8, info);
    MPI_Win_lock_all(0, w.win);
    with_target_stopped(&w, add_and_swap);
    MPI_Win_unlock_all(w.win);
    close_window(&w);
    MPI_Info_free(&info);
  }
}
