/* A pattern drifts diagonally through a periodic 3-D grid. Each step puts six faces into the
 * neighbours' halos between fences. Both generations of a rank's block are in the window. */
#include "benchmark.h"

enum { SIDE = 32, PADDED = SIDE + 2, CELLS = PADDED * PADDED * PADDED, AXES = 3 };

static const int strides[AXES] = {PADDED * PADDED, PADDED, 1};

typedef struct {
  Window window;
  int dims[AXES], coords[AXES], below[AXES], above[AXES];
  MPI_Datatype faces[AXES];
  long steps;
} Grid;

static int cell(int x, int y, int z) { return (x + 1) * strides[0] + (y + 1) * strides[1] + z + 1; }

/* Step s moves the pattern one cell along axis s % 3, downwards twice and then upwards. */
static int drift_of_step(long step) { return step / AXES % 3 == 2 ? -1 : 1; }

static double pattern(const Grid *grid, const int *local, const long *drift) {
  long index = 0;
  for (int axis = 0; axis < AXES; axis++) {
    const long length = (long)grid->dims[axis] * SIDE;
    index = index * length + (grid->coords[axis] * SIDE + local[axis] + drift[axis]) % length;
  }
  return (double)index;
}

static void put_face(const Grid *grid, int axis, int from_layer, int target, int to_layer) {
  const MPI_Aint corner = grid->steps % 2 * CELLS + cell(0, 0, 0);
  const double *from = (double *)grid->window.base + corner + (MPI_Aint)from_layer * strides[axis];
  const MPI_Aint to = (corner + (MPI_Aint)to_layer * strides[axis]) * (MPI_Aint)sizeof(double);
  MPI_Put(from, 1, grid->faces[axis], target, grid->window.starts[target] + to, 1,
          grid->faces[axis], grid->window.win);
}

static void advance(Grid *grid) {
  const double *old = (double *)grid->window.base + grid->steps % 2 * CELLS;
  double *new = (double *)grid->window.base + (grid->steps + 1) % 2 * CELLS;
  const int shift = drift_of_step(grid->steps) * strides[grid->steps % AXES];
  for (int x = 0; x < SIDE; x++) {
    for (int y = 0; y < SIDE; y++) {
      memcpy(new + cell(x, y, 0), old + cell(x, y, 0) + shift, SIDE * sizeof(double));
    }
  }
  grid->steps++;
}

static void run(void *state, long steps) {
  Grid *grid = state;
  for (long step = 0; step < steps; step++) {
    MPI_Win_fence(MPI_MODE_NOPRECEDE, grid->window.win);
    for (int axis = 0; axis < AXES; axis++) {
      put_face(grid, axis, 0, grid->below[axis], SIDE);
      put_face(grid, axis, SIDE - 1, grid->above[axis], -1);
    }
    MPI_Win_fence(MPI_MODE_NOSUCCEED, grid->window.win);
    pause_clock();
    advance(grid);
    resume_clock();
  }
}

static void find_neighbours(Grid *grid) {
  MPI_Comm cartesian;
  MPI_Dims_create(ranks, AXES, grid->dims);
  MPI_Cart_create(MPI_COMM_WORLD, AXES, grid->dims, (int[]){1, 1, 1}, 0, &cartesian);
  MPI_Cart_coords(cartesian, rank, AXES, grid->coords);
  for (int axis = 0; axis < AXES; axis++) {
    int face[AXES] = {SIDE, SIDE, SIDE};
    face[axis] = 1;
    MPI_Cart_shift(cartesian, axis, 1, &grid->below[axis], &grid->above[axis]);
    MPI_Type_create_subarray(AXES, (int[]){PADDED, PADDED, PADDED}, face, (int[]){0, 0, 0},
                             MPI_ORDER_C, MPI_DOUBLE, &grid->faces[axis]);
    MPI_Type_commit(&grid->faces[axis]);
  }
  MPI_Comm_free(&cartesian);
}

/* Before the first step it fills the block, and afterwards it checks it. */
static void fill_or_check(const Grid *grid) {
  double *block = (double *)grid->window.base + grid->steps % 2 * CELLS;
  long drift[AXES] = {0};
  for (long step = 0; step < grid->steps; step++) drift[step % AXES] += drift_of_step(step);
  for (int i = 0; i < SIDE * SIDE * SIDE; i++) {
    const int local[AXES] = {i / SIDE / SIDE, i / SIDE % SIDE, i % SIDE};
    double *value = &block[cell(local[0], local[1], local[2])];
    if (grid->steps == 0) *value = pattern(grid, local, drift);
    require(*value == pattern(grid, local, drift), "the pattern has drifted whole");
  }
}

double time_halo(void) {
  Grid grid = {.window = open_window(sizeof(double) * 2 * CELLS)};
  find_neighbours(&grid);
  fill_or_check(&grid);
  const double nanoseconds = measure(run, &grid);
  fill_or_check(&grid);
  for (int axis = 0; axis < AXES; axis++) MPI_Type_free(&grid.faces[axis]);
  close_window(&grid.window);
  return nanoseconds;
}
