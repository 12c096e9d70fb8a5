// The procedures that have no counterpart in C.

#include <ISO_Fortran_binding.h>
#include <mpi.h>

#include "stubs/arguments.hpp"
#include "wide/width.hpp"

using namespace transom::fortran;

extern "C" {

void mpi_sizeof_fts(const CFI_cdesc_t *x, int *size, int *ierror) {
  *size = static_cast<int>(x->elem_len);
  give_outcome(ierror, MPI_SUCCESS);
}

void mpi_sizeof_wide_fts(const CFI_cdesc_t *x, std::int64_t *size, std::int64_t *ierror) {
  *size = static_cast<std::int64_t>(x->elem_len);
  if (ierror != nullptr) *ierror = MPI_SUCCESS;
}

/// Its effect is on the caller, whose compiler must assume that the argument was read and changed.
void mpi_f_sync_reg_(void *) {}
[[gnu::alias("mpi_f_sync_reg_")]] decltype(mpi_f_sync_reg_) pmpi_f_sync_reg_, mpi_f_sync_reg_fts;

void mpi_status_f2f08_(const MPI_Status *from, MPI_Status *to, int *ierror) {
  *to = *from;
  give_outcome(ierror, MPI_SUCCESS);
}
[[gnu::alias("mpi_status_f2f08_")]] decltype(mpi_status_f2f08_) mpi_status_f082f_,
    pmpi_status_f2f08_, pmpi_status_f082f_;

// The predefined callbacks are real procedures, since a program may call them itself.

void mpi_null_copy_fn_(int *, int *, void *, void *, void *, DefaultInteger *flag,
                       DefaultInteger *ierror) {
  store(flag, 0);
  store(ierror, MPI_SUCCESS);
}
[[gnu::alias("mpi_null_copy_fn_")]] decltype(mpi_null_copy_fn_) mpi_comm_null_copy_fn_,
    mpi_type_null_copy_fn_, mpi_win_null_copy_fn_;

void mpi_dup_fn_(int *, int *, int *, const DefaultInteger *in, DefaultInteger *out,
                 DefaultInteger *flag, DefaultInteger *ierror) {
  store(out, load(in));
  store(flag, 1);
  store(ierror, MPI_SUCCESS);
}

void mpi_comm_dup_fn_(int *, int *, MPI_Aint *, const MPI_Aint *in, MPI_Aint *out,
                      DefaultInteger *flag, DefaultInteger *ierror) {
  *out = *in;
  store(flag, 1);
  store(ierror, MPI_SUCCESS);
}
[[gnu::alias("mpi_comm_dup_fn_")]] decltype(mpi_comm_dup_fn_) mpi_type_dup_fn_, mpi_win_dup_fn_;

void mpi_null_delete_fn_(int *, int *, void *, void *, DefaultInteger *ierror) {
  store(ierror, MPI_SUCCESS);
}
[[gnu::alias("mpi_null_delete_fn_")]] decltype(mpi_null_delete_fn_) mpi_comm_null_delete_fn_,
    mpi_type_null_delete_fn_, mpi_win_null_delete_fn_;

void mpi_conversion_fn_null_(void *, int *, void *, void *, MPI_Offset *, MPI_Aint *,
                             DefaultInteger *ierror) {
  store(ierror, MPI_SUCCESS);
}
[[gnu::alias(
    "mpi_conversion_fn_null_")]] decltype(mpi_conversion_fn_null_) mpi_conversion_fn_null_c_;
}
