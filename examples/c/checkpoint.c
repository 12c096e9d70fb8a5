/* A grid whose columns are split among the ranks moves one column to the right in each step. The
 * program saves its window when it stops, and goes on from that file on any number of ranks.
 *
 *   mpicc checkpoint.c -o checkpoint
 *   mpiexec -n 4 ./checkpoint grid.dat && mpiexec -n 3 ./checkpoint grid.dat
 */
#include <mpi.h>
#include <stdio.h>

enum { ROWS = 48, COLUMNS = 60, STEPS = 25 };

static int rank, ranks;

static int first_column(int owner) { return owner * COLUMNS / ranks; }

static double value_at(int row, int column, int step) {
  return row * COLUMNS + (column + COLUMNS - step % COLUMNS) % COLUMNS;
}

/* The file is the number of steps done, then the whole grid, row by row. */
static void view_own_columns(MPI_File file, int width) {
  MPI_Datatype columns;
  MPI_Type_create_subarray(2, (int[]){ROWS, COLUMNS}, (int[]){ROWS, width},
                           (int[]){0, first_column(rank)}, MPI_ORDER_C, MPI_DOUBLE, &columns);
  MPI_Type_commit(&columns);
  MPI_File_set_view(file, sizeof(int), MPI_DOUBLE, columns, "native", MPI_INFO_NULL);
  MPI_Type_free(&columns);
}

/* Returns the number of steps done. Only a missing file means a fresh start. */
static int restore(const char *path, double *grid, int width) {
  MPI_File file;
  int step = 0, error_class;
  const int code = MPI_File_open(MPI_COMM_WORLD, path, MPI_MODE_RDONLY, MPI_INFO_NULL, &file);
  MPI_Error_class(code, &error_class);
  MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_ARE_FATAL);
  if (error_class == MPI_ERR_NO_SUCH_FILE) {
    for (int i = 0; i < ROWS * width; i++) {
      grid[i] = value_at(i / width, first_column(rank) + i % width, 0);
    }
    return 0;
  }
  if (code != MPI_SUCCESS) MPI_File_call_errhandler(MPI_FILE_NULL, code);
  MPI_File_set_errhandler(file, MPI_ERRORS_ARE_FATAL);
  MPI_File_read_all(file, &step, 1, MPI_INT, MPI_STATUS_IGNORE);
  view_own_columns(file, width);
  MPI_File_read_all(file, grid, ROWS * width, MPI_DOUBLE, MPI_STATUS_IGNORE);
  MPI_File_close(&file);
  return step;
}

/* The new file replaces the old one only once it is whole. */
static void save(const char *path, const double *grid, int width, int step) {
  char draft[4096];
  snprintf(draft, sizeof draft, "%s.new", path);
  MPI_File file;
  MPI_File_open(MPI_COMM_WORLD, draft, MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
  if (rank == 0) MPI_File_write(file, &step, 1, MPI_INT, MPI_STATUS_IGNORE);
  view_own_columns(file, width);
  MPI_File_write_all(file, grid, ROWS * width, MPI_DOUBLE, MPI_STATUS_IGNORE);
  MPI_File_close(&file);
  if (rank == 0 && rename(draft, path) != 0) {
    perror(path);
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
}

static void move_right(double *grid, int width, MPI_Win win) {
  const int right = (rank + 1) % ranks, right_width = first_column(right + 1) - first_column(right);
  double leaving[ROWS];
  for (int row = 0; row < ROWS; row++) {
    double *cells = &grid[(long)row * width];
    leaving[row] = cells[width - 1];
    for (int column = width - 1; column > 0; column--) cells[column] = cells[column - 1];
  }
  MPI_Win_fence(0, win);
  for (int row = 0; row < ROWS; row++) {
    MPI_Put(&leaving[row], 1, MPI_DOUBLE, right, (MPI_Aint)row * right_width, 1, MPI_DOUBLE, win);
  }
  MPI_Win_fence(0, win);
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  if (argc != 2 || ranks > COLUMNS) {
    if (rank == 0) fprintf(stderr, "usage: mpiexec -n 1..%d %s FILE\n", COLUMNS, argv[0]);
    MPI_Finalize();
    return 2;
  }
  const int width = first_column(rank + 1) - first_column(rank);
  double *grid;
  MPI_Win win;
  MPI_Win_allocate((MPI_Aint)sizeof(double) * ROWS * width, sizeof(double), MPI_INFO_NULL,
                   MPI_COMM_WORLD, &grid, &win);

  const int first_step = restore(argv[1], grid, width), last_step = first_step + STEPS;
  for (int step = first_step; step < last_step; step++) move_right(grid, width, win);

  int wrong = 0;
  for (int i = 0; i < ROWS * width; i++) {
    wrong += grid[i] != value_at(i / width, first_column(rank) + i % width, last_step);
  }
  MPI_Allreduce(MPI_IN_PLACE, &wrong, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  if (!wrong) save(argv[1], grid, width, last_step);
  if (rank == 0) {
    printf("steps %d to %d on %d ranks: the grid is %s\n", first_step, last_step, ranks,
           wrong ? "WRONG" : "right");
  }
  MPI_Win_free(&win);
  MPI_Finalize();
  return wrong != 0;
}
