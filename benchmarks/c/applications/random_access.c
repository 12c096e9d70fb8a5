/* Each rank adds random words to random places of a table that is spread over all ranks. */
#include "benchmark.h"

enum { WORDS = 1 << 17, UPDATES_PER_STEP = 256 }; /* For each rank. */

typedef struct {
  Window window;
  uint64_t updates;
  uint64_t checksum; /* Of each update's value, weighted by its place. */
} Table;

static uint64_t weight(uint64_t place) { return 2 * place + 1; }

static void run(void *state, long steps) {
  Table *table = state;
  uint64_t values[UPDATES_PER_STEP];
  for (long step = 0; step < steps; step++) {
    for (int i = 0; i < UPDATES_PER_STEP; i++) {
      values[i] = scramble(++table->updates * ranks + rank);
      const uint64_t owner = (values[i] >> 32) * ranks >> 32, word = values[i] % WORDS;
      table->checksum += values[i] * weight(owner * WORDS + word);
      MPI_Accumulate(&values[i], 1, MPI_UINT64_T, (int)owner,
                     table->window.starts[owner] + (MPI_Aint)(word * sizeof(uint64_t)), 1,
                     MPI_UINT64_T, MPI_SUM, table->window.win);
    }
    MPI_Win_flush_all(table->window.win);
  }
}

double time_random_access(void) {
  Table table = {.window = open_window(WORDS * sizeof(uint64_t))};
  MPI_Win_lock_all(0, table.window.win);
  const double nanoseconds = measure(run, &table);
  MPI_Win_unlock_all(table.window.win);

  const uint64_t *words = (uint64_t *)table.window.base;
  begin_local_access(&table.window);
  for (uint64_t i = 0; i < WORDS; i++)
    table.checksum -= words[i] * weight((uint64_t)rank * WORDS + i);
  end_local_access(&table.window);
  MPI_Allreduce(MPI_IN_PLACE, &table.checksum, 1, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD);
  require(table.checksum == 0, "every update arrived once, at its place");
  close_window(&table.window);
  return nanoseconds;
}
