/* Where shared memory cannot be had or mapped, messages carry on. */
#include <sys/resource.h>

#include "window.h"

static void exchange_last_words(const Window *w, MPI_Aint count) {
  const long own = rank + 1;
  long seen = 0;
  MPI_Win_lock(MPI_LOCK_EXCLUSIVE, next, 0, w->win);
  MPI_Put(&own, 1, MPI_LONG, next, count - 1, 1, MPI_LONG, w->win);
  MPI_Win_unlock(next, w->win);
  MPI_Win_fence(0, w->win);
  MPI_Get(&seen, 1, MPI_LONG, next, count - 1, 1, MPI_LONG, w->win);
  MPI_Win_fence(MPI_MODE_NOSUCCEED, w->win);
  CHECK_EQUAL(seen, own);
  CHECK_EQUAL(((long *)w->base)[count - 1], previous + 1);
}

/* There is room for a rank's own memory, and not for a view of another's. */
SCENARIO(a_window_needs_no_room_for_views, ALLOCATE | PROMISE | BY_NAME) {
  enum { COUNT = 8 << 20 };
  struct rlimit limit;
  long pages;
  Window w = open_window(COUNT, sizeof(long));
  FILE *sizes = fopen("/proc/self/statm", "r");
  CHECK(fscanf(sizes, "%ld", &pages) == 1);
  fclose(sizes);
  getrlimit(RLIMIT_AS, &limit);
  setrlimit(RLIMIT_AS, &(struct rlimit){pages * 4096 + w.bytes / 2, limit.rlim_max});
  exchange_last_words(&w, COUNT);
  setrlimit(RLIMIT_AS, &limit);
  close_window(&w);
}

/* For a job under `ulimit -f 16384`. The large window goes past it, and the many small ones then
 * use up even the room for their locks. */
SCENARIO(windows_outgrow_the_shared_file, ALLOCATE | PROMISE | BY_NAME) {
  enum { LARGE = 3 << 20, SMALL = 512, WINDOWS = 2500 };
  static Window windows[WINDOWS];
  for (int i = 0; i < WINDOWS; i++) windows[i] = open_window(i == 0 ? LARGE : SMALL, sizeof(long));
  exchange_last_words(&windows[0], LARGE);
  exchange_last_words(&windows[WINDOWS - 1], SMALL);

  char reason[128];
  int length = sizeof reason, is_set;
  MPI_Info info;
  MPI_Win_get_info(windows[WINDOWS - 1].win, &info);
  MPI_Info_get_string(info, "transom_route_reason", &length, reason, &is_set);
  CHECK(strstr(reason, "no other rank shares memory") != NULL);
  MPI_Info_free(&info);
  for (int i = 0; i < WINDOWS; i++) close_window(&windows[i]);
}

/* It arrives in many fragments, and the target checks the regions only for the first. */
SCENARIO(a_long_put_may_span_two_regions, ONCE) {
  enum { HALF = 100000, GAP = 512 };
  long *memory = calloc(4 * HALF + GAP, sizeof(long)), *data = malloc(2 * HALF * sizeof(long));
  long *second = memory + 2 * HALF + GAP;
  MPI_Aint own, place;
  MPI_Datatype column, both;
  MPI_Win win;
  MPI_Win_create_dynamic(MPI_INFO_NULL, comm, &win);
  MPI_Win_attach(win, memory, 2 * HALF * sizeof(long));
  MPI_Win_attach(win, second, 2 * HALF * sizeof(long));
  MPI_Get_address(memory, &own);
  MPI_Sendrecv(&own, 1, MPI_AINT, previous, 0, &place, 1, MPI_AINT, next, 0, comm,
               MPI_STATUS_IGNORE);
  MPI_Type_vector(HALF, 1, 2, MPI_LONG, &column);
  MPI_Type_create_hvector(2, 1, (second - memory) * sizeof(long), column, &both);
  MPI_Type_commit(&both);
  for (long i = 0; i < 2 * HALF; i++) data[i] = i;
  MPI_Win_fence(0, win);
  MPI_Put(data, 2 * HALF, MPI_LONG, next, place, 1, both, win);
  MPI_Win_fence(MPI_MODE_NOSUCCEED, win);
  for (long i = 0; i < HALF; i++) CHECK(memory[2 * i] == i && second[2 * i] == HALF + i);
  MPI_Type_free(&both);
  MPI_Type_free(&column);
  MPI_Win_free(&win);
  free(data);
  free(memory);
}
