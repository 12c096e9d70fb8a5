/* The one-sided calls and patterns that are not a plain transfer to one other rank. */
#include "benchmark.h"

enum { MOST_REGIONS = 32, REGION_BYTES = 20000, REQUESTS = 64, SLOTS = 4096 };

typedef struct {
  Window window;
  long size;
  int64_t done; /* Iterations so far. */
  int64_t data[SLOTS];
  int places[SLOTS];
  char *regions[MOST_REGIONS];
  MPI_Aint addresses[MOST_REGIONS];
} Errand;

static int64_t *own_slots(const Errand *e) { return (int64_t *)e->window.base; }

static void expect_at(const Errand *e, int target, MPI_Aint place, int64_t expected) {
  int64_t held;
  MPI_Get(&held, 1, MPI_INT64_T, target, place, 1, MPI_INT64_T, e->window.win);
  MPI_Win_flush(target, e->window.win);
  require(held == expected, "the target holds the last value");
}

static void alloc_mem(Errand *e) {
  volatile char *memory;
  MPI_Alloc_mem(e->size, MPI_INFO_NULL, &memory);
  for (long at = 0; at < e->size; at += 4096) memory[at] = 1;
  require(memory[0] == 1, "the memory keeps a store");
  MPI_Free_mem((void *)memory);
}

static void attach(Errand *e) {
  MPI_Win_attach(e->window.win, e->data, sizeof e->data);
  MPI_Win_detach(e->window.win, e->data);
}

static void sync_window(Errand *e) { MPI_Win_sync(e->window.win); }

static void shared_query(Errand *e) {
  MPI_Aint size;
  int unit;
  void *base;
  MPI_Win_shared_query(e->window.win, 1, &size, &unit, &base);
  require(size >= (MPI_Aint)sizeof e->data, "the segment has its size");
}

static void get_attr(Errand *e) {
  int *unit, is_set;
  MPI_Win_get_attr(e->window.win, MPI_WIN_DISP_UNIT, &unit, &is_set);
  require(is_set && *unit == 1, "the unit is a byte");
}

static void put_to(Errand *e, int target, MPI_Aint place) {
  MPI_Put(&e->done, 1, MPI_INT64_T, target, place, 1, MPI_INT64_T, e->window.win);
}

static void put_to_self(Errand *e) {
  put_to(e, 0, e->window.starts[0]);
  MPI_Win_flush(0, e->window.win);
  require(own_slots(e)[0] == e->done, "the put has arrived");
}

static void flush_local_all(Errand *e) {
  put_to(e, 1, e->window.starts[1]);
  MPI_Win_flush_local_all(e->window.win);
}

static void put_to_regions(Errand *e) {
  put_to(e, 1, e->addresses[e->done % MOST_REGIONS]);
  MPI_Win_flush(1, e->window.win);
}

static void wait_all(Errand *e) {
  MPI_Request requests[REQUESTS];
  MPI_Status statuses[REQUESTS];
  for (int i = 0; i < REQUESTS; i++) {
    MPI_Rput(&e->done, 1, MPI_INT64_T, 1, e->window.starts[1] + 8L * i, 1, MPI_INT64_T,
             e->window.win, &requests[i]);
  }
  MPI_Waitall(REQUESTS, requests, statuses);
}

/* Array libraries describe each patch anew. */
static void put_with_type(Errand *e, MPI_Datatype type) {
  MPI_Type_commit(&type);
  e->data[0] = e->done;
  MPI_Put(e->data, (int)e->size, MPI_INT64_T, 1, e->window.starts[1], 1, type, e->window.win);
  MPI_Type_free(&type);
  MPI_Win_flush(1, e->window.win);
}

static void new_vector(Errand *e) {
  MPI_Datatype type;
  MPI_Type_vector((int)e->size / 4, 4, 12, MPI_INT64_T, &type);
  put_with_type(e, type);
}

static void new_subarray(Errand *e) {
  MPI_Datatype type;
  const int planes = (int)e->size / 4;
  MPI_Type_create_subarray(3, (int[]){planes, 3, 4}, (int[]){planes, 2, 2}, (int[]){0, 0, 0},
                           MPI_ORDER_C, MPI_INT64_T, &type);
  put_with_type(e, type);
}

static void new_indexed(Errand *e) {
  MPI_Datatype type;
  MPI_Type_create_indexed_block((int)e->size, 1, e->places, MPI_INT64_T, &type);
  put_with_type(e, type);
}

static void accumulate(Errand *e, MPI_Datatype type, MPI_Op op) {
  MPI_Accumulate(e->data, (int)e->size, type, 1, e->window.starts[1], (int)e->size, type, op,
                 e->window.win);
  MPI_Win_flush(1, e->window.win);
}

static void max_location(Errand *e) {
  const double value = (double)e->done;
  memcpy(e->data, &value, sizeof value);
  accumulate(e, MPI_DOUBLE_INT, MPI_MAXLOC);
}

static void complex_sum(Errand *e) {
  const double one = 1;
  memcpy(e->data, &one, sizeof one);
  accumulate(e, MPI_C_DOUBLE_COMPLEX, MPI_SUM);
}

typedef enum { NOTHING, LAST_COUNT, LAST_COUNT_AS_DOUBLE, LAST_COUNT_IN_REGION } Trace;

static const char names[] =
    "alloc_mem attach sync shared_query get_attr put_to_self flush_local_all put_to_regions "
    "wait_all new_vector new_subarray new_indexed max_location complex_sum";
static const struct {
  void (*call)(Errand *);
  Trace trace;
} errands[] = {{alloc_mem, NOTHING},
               {attach, NOTHING},
               {sync_window, NOTHING},
               {shared_query, NOTHING},
               {get_attr, NOTHING},
               {put_to_self, NOTHING},
               {flush_local_all, LAST_COUNT},
               {put_to_regions, LAST_COUNT_IN_REGION},
               {wait_all, LAST_COUNT},
               {new_vector, LAST_COUNT},
               {new_subarray, LAST_COUNT},
               {new_indexed, LAST_COUNT},
               {max_location, LAST_COUNT_AS_DOUBLE},
               {complex_sum, LAST_COUNT_AS_DOUBLE}};

static void run(void *state, long iterations) {
  Errand *e = state;
  if (rank != 0) return;
  void (*call)(Errand *) = errands[choice_setting("call", names)].call;
  for (long i = 0; i < iterations; i++) {
    e->done++;
    call(e);
  }
  MPI_Win_flush(1, e->window.win);
}

static void check(const Errand *e, Trace trace) {
  const double as_double = (double)e->done;
  int64_t expected = e->done;
  if (trace == LAST_COUNT_AS_DOUBLE) memcpy(&expected, &as_double, sizeof expected);
  const MPI_Aint place =
      trace == LAST_COUNT_IN_REGION ? e->addresses[e->done % MOST_REGIONS] : e->window.starts[1];
  if (trace != NOTHING) expect_at(e, 1, place, expected);
}

double time_errand(void) {
  Errand *e = zeroed_memory(sizeof *e);
  e->size = number_setting("size", 1);
  e->window = open_window(sizeof e->data);
  for (int i = 1; i < SLOTS; i++) e->places[i] = e->places[i - 1] + 1 + (int)(scramble(i) % 4);
  const int regions = e->window.flavor == DYNAMIC ? MOST_REGIONS : 0;
  for (int i = 0; i < regions; i++) {
    e->regions[i] = zeroed_memory(REGION_BYTES);
    MPI_Win_attach(e->window.win, e->regions[i], REGION_BYTES);
    MPI_Get_address(e->regions[i], &e->addresses[i]);
  }
  MPI_Bcast(e->addresses, regions, MPI_AINT, 1, MPI_COMM_WORLD);

  MPI_Win_lock_all(0, e->window.win);
  const double nanoseconds = measure(run, e);
  if (rank == 0) check(e, errands[choice_setting("call", names)].trace);
  MPI_Win_unlock_all(e->window.win);

  MPI_Barrier(MPI_COMM_WORLD);
  for (int i = 0; i < regions; i++) {
    MPI_Win_detach(e->window.win, e->regions[i]);
    free(e->regions[i]);
  }
  close_window(&e->window);
  free(e);
  return nanoseconds;
}
