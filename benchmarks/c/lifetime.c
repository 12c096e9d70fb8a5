/* A window's whole life: making it, `operations` flushed puts at random places, and freeing it. */
#include "benchmark.h"

enum { TARGET = 1 };

typedef struct {
  int flavor;
  MPI_Aint bytes; /* On the target. The origin exposes a page at most. */
  long operations;
  uint64_t *memory, lives;
  MPI_Aint start;
} Life;

static MPI_Aint slot_of(const Life *life, long operation) {
  return (MPI_Aint)(scramble(operation + 1) % (life->bytes / sizeof(uint64_t)));
}

static MPI_Aint own_bytes(const Life *life) {
  return rank == TARGET || life->bytes < 4096 ? life->bytes : 4096;
}

static void put_all(const Life *life, MPI_Win win) {
  MPI_Win_lock_all(0, win);
  for (long i = 0; i < life->operations; i++) {
    const MPI_Aint place = life->start + slot_of(life, i) * (MPI_Aint)sizeof(uint64_t);
    MPI_Put(&life->lives, 1, MPI_UINT64_T, TARGET, place, 1, MPI_UINT64_T, win);
    MPI_Win_flush(TARGET, win);
  }
  MPI_Win_unlock_all(win);
}

static void live_once(Life *life) {
  MPI_Win win;
  void *base;
  life->lives++;
  if (life->flavor == ALLOCATE) {
    MPI_Win_allocate(own_bytes(life), 1, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &win);
  } else if (life->flavor == CREATE) {
    MPI_Win_create(life->memory, own_bytes(life), 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
  } else {
    MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    MPI_Win_attach(win, life->memory, own_bytes(life));
    MPI_Barrier(MPI_COMM_WORLD);
  }
  if (rank == 0 && life->operations > 0) put_all(life, win);
  if (life->flavor == DYNAMIC) {
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Win_detach(win, life->memory);
  }
  MPI_Win_free(&win);
}

static void live(void *state, long iterations) {
  for (long i = 0; i < iterations; i++) live_once(state);
}

double time_lifetime(void) {
  Life life = {.flavor = window_flavor(),
               .bytes = number_setting("bytes", 4096),
               .operations = number_setting("operations", 0)};
  require(life.flavor >= CREATE || (life.flavor == ALLOCATE && life.operations == 0),
          "the memory that is put to outlives its window");
  life.memory = zeroed_memory(own_bytes(&life));
  if (life.flavor == DYNAMIC) MPI_Get_address(life.memory, &life.start);
  MPI_Bcast(&life.start, 1, MPI_AINT, TARGET, MPI_COMM_WORLD);
  const double nanoseconds = measure(live, &life);
  for (long i = 0; i < life.operations && rank == TARGET; i++) {
    require(life.memory[slot_of(&life, i)] == life.lives, "each put arrived");
  }
  free(life.memory);
  return nanoseconds;
}
