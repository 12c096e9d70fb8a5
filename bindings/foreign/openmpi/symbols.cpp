#include "abi.hpp"

using namespace transom::foreign;

extern "C" {

alignas(64) int mpi_fortran_bottom_;
alignas(64) int mpi_fortran_in_place_;
alignas(64) int mpi_fortran_errcodes_ignore_;
alignas(64) int mpi_fortran_unweighted_;
alignas(64) int mpi_fortran_weights_empty_;
alignas(64) int mpi_fortran_status_ignore_[6];
alignas(64) int mpi_fortran_statuses_ignore_[6];
alignas(64) char mpi_fortran_argv_null_;
alignas(64) char mpi_fortran_argvs_null_;

int copy_nothing(Handle, int, void *, void *, void *, int *flag) {
  *flag = 0;
  return MPI_SUCCESS;
}

int copy_pointer(Handle, int, void *, void *in, void *out, int *flag) {
  *static_cast<void **>(out) = in;
  *flag = 1;
  return MPI_SUCCESS;
}

int delete_nothing(Handle, int, void *, void *) { return MPI_SUCCESS; }
}

TRANSOM_EXPORT(copy_nothing, OMPI_C_MPI_NULL_COPY_FN);
TRANSOM_EXPORT(copy_nothing, OMPI_C_MPI_COMM_NULL_COPY_FN);
TRANSOM_EXPORT(copy_nothing, OMPI_C_MPI_TYPE_NULL_COPY_FN);
TRANSOM_EXPORT(copy_nothing, OMPI_C_MPI_WIN_NULL_COPY_FN);
TRANSOM_EXPORT(copy_pointer, OMPI_C_MPI_DUP_FN);
TRANSOM_EXPORT(copy_pointer, OMPI_C_MPI_COMM_DUP_FN);
TRANSOM_EXPORT(copy_pointer, OMPI_C_MPI_TYPE_DUP_FN);
TRANSOM_EXPORT(copy_pointer, OMPI_C_MPI_WIN_DUP_FN);
TRANSOM_EXPORT(delete_nothing, OMPI_C_MPI_NULL_DELETE_FN);
TRANSOM_EXPORT(delete_nothing, OMPI_C_MPI_COMM_NULL_DELETE_FN);
TRANSOM_EXPORT(delete_nothing, OMPI_C_MPI_TYPE_NULL_DELETE_FN);
TRANSOM_EXPORT(delete_nothing, OMPI_C_MPI_WIN_NULL_DELETE_FN);
