/* A hash table with linear probing, spread over the ranks. A step inserts or updates a few keys,
 * claiming their buckets by compare-and-swap, and then looks them up. */
#include "benchmark.h"

enum { BUCKETS = 1 << 14, KEYS = BUCKETS / 2, KEYS_PER_STEP = 16 }; /* For each rank. */

typedef struct {
  uint64_t key, value;
} Bucket;

typedef struct {
  Window window;
  uint64_t stores;
} Table;

static uint64_t key_of(uint64_t store) { return 1 + store % KEYS * ranks + rank; }

static int owner_of(uint64_t key) { return (int)(scramble(key) / BUCKETS % ranks); }

static MPI_Aint bucket_of(const Table *table, uint64_t key, uint64_t probe) {
  return table->window.starts[owner_of(key)] +
         (MPI_Aint)((scramble(key) + probe) % BUCKETS * sizeof(Bucket));
}

static void insert(const Table *table, uint64_t key, uint64_t value) {
  const uint64_t vacant = 0;
  const int owner = owner_of(key);
  MPI_Win win = table->window.win;
  MPI_Aint bucket;
  uint64_t found, probe = 0;
  do {
    bucket = bucket_of(table, key, probe++);
    MPI_Compare_and_swap(&key, &vacant, &found, MPI_UINT64_T, owner, bucket, win);
    MPI_Win_flush(owner, win);
  } while (found != vacant && found != key);
  MPI_Accumulate(&value, 1, MPI_UINT64_T, owner, bucket + (MPI_Aint)sizeof key, 1, MPI_UINT64_T,
                 MPI_REPLACE, win);
  MPI_Win_flush(owner, win);
}

static uint64_t look_up(const Table *table, uint64_t key) {
  const int owner = owner_of(key);
  Bucket found;
  uint64_t probe = 0;
  do {
    MPI_Get_accumulate(NULL, 0, MPI_UINT64_T, &found, 2, MPI_UINT64_T, owner,
                       bucket_of(table, key, probe++), 2, MPI_UINT64_T, MPI_NO_OP,
                       table->window.win);
    MPI_Win_flush(owner, table->window.win);
    require(found.key != 0, "an inserted key is found");
  } while (found.key != key);
  return found.value;
}

static void run(void *state, long steps) {
  Table *table = state;
  for (long step = 0; step < steps; step++) {
    const uint64_t first = table->stores;
    table->stores += KEYS_PER_STEP;
    for (uint64_t i = first; i < table->stores; i++) insert(table, key_of(i), i + 1);
    for (uint64_t i = first; i < table->stores; i++) {
      require(look_up(table, key_of(i)) == i + 1, "a key has its latest value");
    }
  }
}

double time_hash_table(void) {
  Table table = {.window = open_window(BUCKETS * sizeof(Bucket))};
  MPI_Win_lock_all(0, table.window.win);
  const double nanoseconds = measure(run, &table);
  MPI_Win_unlock_all(table.window.win);

  uint64_t used = 0;
  begin_local_access(&table.window);
  for (int i = 0; i < BUCKETS; i++) used += ((Bucket *)table.window.base)[i].key != 0;
  end_local_access(&table.window);
  MPI_Allreduce(MPI_IN_PLACE, &used, 1, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD);
  require(used == ranks * (table.stores < KEYS ? table.stores : KEYS), "each key has one bucket");
  close_window(&table.window);
  return nanoseconds;
}
