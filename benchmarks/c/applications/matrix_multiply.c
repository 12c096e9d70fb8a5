/* C += A B, with rows of tiles dealt out to the ranks. A rank draws a task from a shared counter,
 * gets a tile of A and one of B, and accumulates their product. A step is one whole product. */
#include "benchmark.h"

enum { TILE = 16, TILES = 8, ORDER = TILE * TILES, TASKS = TILES * TILES * TILES };
enum { A, B, C, MATRICES };

typedef struct {
  Window window;
  MPI_Datatype tile;
  int local_rows;
  int64_t products, drawn; /* `drawn` is this rank's next task, or -1. */
} Multiply;

static double entry(int matrix, int row_index, int column) {
  return (double)((row_index * (3 + matrix) + column * 5) % 11 - 4);
}

/* In doubles. The matrices follow a cache line that has the counter. */
static MPI_Aint offset_of(const Multiply *m, int matrix, int row_index, int column) {
  const int local_row = row_index / TILE / ranks * TILE + row_index % TILE;
  return 8 + ((MPI_Aint)matrix * m->local_rows + local_row) * ORDER + column;
}

static MPI_Aint tile_of(const Multiply *m, int matrix, int i, int j) {
  return m->window.starts[i % ranks] +
         offset_of(m, matrix, i * TILE, j * TILE) * (MPI_Aint)sizeof(double);
}

static void run_task(const Multiply *m, int task) {
  const int i = task % TILES, j = task / TILES % TILES, k = task / TILES / TILES;
  double a[TILE][TILE], b[TILE][TILE], c[TILE][TILE];
  MPI_Win win = m->window.win;
  MPI_Get(a, TILE * TILE, MPI_DOUBLE, i % ranks, tile_of(m, A, i, k), 1, m->tile, win);
  MPI_Get(b, TILE * TILE, MPI_DOUBLE, k % ranks, tile_of(m, B, k, j), 1, m->tile, win);
  MPI_Win_flush_local_all(win);
  pause_clock();
  memset(c, 0, sizeof c);
  for (int y = 0; y < TILE; y++) {
    for (int z = 0; z < TILE; z++) {
      for (int x = 0; x < TILE; x++) c[y][x] += a[y][z] * b[z][x];
    }
  }
  resume_clock();
  MPI_Accumulate(c, TILE * TILE, MPI_DOUBLE, i % ranks, tile_of(m, C, i, j), 1, m->tile, MPI_SUM,
                 win);
  MPI_Win_flush_local(i % ranks, win);
}

static void draw_task(Multiply *m) {
  const int64_t one = 1;
  MPI_Fetch_and_op(&one, &m->drawn, MPI_INT64_T, 0, m->window.starts[0], MPI_SUM, m->window.win);
  MPI_Win_flush(0, m->window.win);
}

/* A task drawn past the end waits for the next call. */
static void run(void *state, long products) {
  Multiply *m = state;
  m->products += products;
  if (m->drawn < 0) draw_task(m);
  for (; m->drawn < m->products * TASKS; draw_task(m)) run_task(m, (int)(m->drawn % TASKS));
  MPI_Win_flush_all(m->window.win);
}

/* Before the first product it fills A and B, and afterwards it checks C. */
static void fill_or_check(const Multiply *m) {
  double *local = (double *)m->window.base;
  begin_local_access(&m->window);
  for (int i = 0; i < ORDER * ORDER; i++) {
    const int y = i / ORDER, x = i % ORDER;
    if (y / TILE % ranks != rank) continue;
    double sum = 0;
    for (int z = 0; z < ORDER && m->products > 0; z++) sum += entry(A, y, z) * entry(B, z, x);
    require(local[offset_of(m, C, y, x)] == sum * (double)m->products, "the product is right");
    local[offset_of(m, A, y, x)] = entry(A, y, x);
    local[offset_of(m, B, y, x)] = entry(B, y, x);
  }
  end_local_access(&m->window);
}

double time_matrix_multiply(void) {
  Multiply m = {.local_rows = (TILES + ranks - 1) / ranks * TILE, .drawn = -1};
  m.window = open_window(offset_of(&m, MATRICES, 0, 0) * (MPI_Aint)sizeof(double));
  MPI_Type_vector(TILE, TILE, ORDER, MPI_DOUBLE, &m.tile);
  MPI_Type_commit(&m.tile);
  fill_or_check(&m);
  MPI_Win_lock_all(0, m.window.win);
  const double nanoseconds = measure(run, &m);
  MPI_Win_unlock_all(m.window.win);
  fill_or_check(&m);
  MPI_Type_free(&m.tile);
  close_window(&m.window);
  return nanoseconds;
}
