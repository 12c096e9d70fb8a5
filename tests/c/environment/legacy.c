/* What mpi.h adds to the ABI. */
#include "harness.h"

SCENARIO(handles_and_statuses_convert_for_fortran, ONCE) {
  MPI_Status status, back;
  MPI_Fint fortran[MPI_F_STATUS_SIZE];
  MPI_F08_status modern;
  int values[3] = {0}, count;
  CHECK(MPI_Comm_f2c(MPI_Comm_c2f(comm)) == comm);
  CHECK(MPI_Type_f2c(MPI_Type_c2f(MPI_INT)) == MPI_INT);
  MPI_Sendrecv_replace(values, 3, MPI_INT, next, 7, previous, 7, comm, &status);
  MPI_Status_c2f(&status, fortran);
  MPI_Status_f2f08(fortran, &modern);
  MPI_Status_f082c(&modern, &back);
  MPI_Get_count(&back, MPI_INT, &count);
  CHECK(fortran[MPI_F_SOURCE] == previous && modern.MPI_TAG == 7 && count == 3);
  CHECK_EQUAL(MPI_Status_c2f(MPI_STATUS_IGNORE, fortran), MPI_ERR_ARG);
}

SCENARIO(removed_names_still_work, ONCE) {
  MPI_Datatype type;
  MPI_Aint lower, upper, extent;
  MPI_Type_struct(2, (int[]){1, 2}, (MPI_Aint[]){8, 16}, (MPI_Datatype[]){MPI_INT, MPI_DOUBLE},
                  &type);
  MPI_Type_lb(type, &lower);
  MPI_Type_ub(type, &upper);
  MPI_Type_extent(type, &extent);
  CHECK(lower == 8 && upper == 32 && extent == 24);
  MPI_Type_free(&type);

  MPI_Errhandler handler;
  MPI_Errhandler_set(comm, MPI_ERRORS_RETURN);
  MPI_Errhandler_get(comm, &handler);
  CHECK(handler == MPI_ERRORS_RETURN);
}
