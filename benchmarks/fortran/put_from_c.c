/* The put of sections.F90, as a C program would make it. The type is made once for a whole batch.
 */
#include <mpi.h>

void put_from_c(int times, const double *a, int leading, int rows, int step, int columns,
                MPI_Fint window) {
  MPI_Win win = MPI_Win_f2c(window);
  MPI_Datatype column, section;
  MPI_Type_vector(rows, 1, step, MPI_DOUBLE, &column);
  MPI_Type_create_hvector(columns, 1, leading * (MPI_Aint)sizeof *a, column, &section);
  MPI_Type_commit(&section);
  for (int i = 0; i < times; i++) {
    MPI_Put(a, 1, section, 1, 0, rows * columns, MPI_DOUBLE, win);
    MPI_Win_flush(1, win);
  }
  MPI_Type_free(&section);
  MPI_Type_free(&column);
}
