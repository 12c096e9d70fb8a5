/* The C half of callbacks.f90. */
#include <mpi.h>

void c_rank_and_duplicate(const MPI_Fint *original, int *rank, MPI_Fint *duplicate) {
  MPI_Comm made;
  MPI_Comm_rank(MPI_Comm_f2c(*original), rank);
  MPI_Comm_dup(MPI_Comm_f2c(*original), &made);
  *duplicate = MPI_Comm_c2f(made);
}

void c_swap_attribute(const MPI_Fint *holder, const int *keyval, MPI_Aint *seen,
                      MPI_Aint *address) {
  static int pointee;
  MPI_Aint *value;
  int found;
  MPI_Comm_get_attr(MPI_Comm_f2c(*holder), *keyval, &value, &found);
  *seen = found ? *value : 0;
  MPI_Comm_set_attr(MPI_Comm_f2c(*holder), *keyval, &pointee);
  *address = (MPI_Aint)&pointee;
}

int c_tag_of(const MPI_F08_status *status) {
  if (status == MPI_F08_STATUS_IGNORE) return -1;
  MPI_Status converted;
  MPI_Status_f082c(status, &converted);
  return converted.MPI_TAG;
}

static int barriers;

int MPI_Barrier(MPI_Comm comm) {
  barriers++;
  return PMPI_Barrier(comm);
}

int c_barriers_seen(void) { return barriers; }
