// What both ABIs export beyond the standard one: conversions of statuses, the predefined callbacks
// of Fortran, and those of MPI-1's removed functions that have no twin today.

#include <vector>

#include "foreign/fortran.hpp"
#include "foreign/replacements.hpp"

using namespace transom::foreign;

#define EXPORT_C(function, name)        \
  TRANSOM_EXPORT(function, MPI_##name); \
  TRANSOM_EXPORT(function, PMPI_##name)
#define EXPORT_FORTRAN(function, name)     \
  TRANSOM_EXPORT(function, mpi_##name##_); \
  TRANSOM_EXPORT(function, pmpi_##name##_)

namespace {

enum class Measure { lower, extent, upper };

template <class Result>
int measure(MPI_Datatype datatype, Measure which, Result *result) {
  MPI_Aint lower = 0;
  MPI_Aint extent = 0;
  const int outcome = MPI_Type_get_extent(datatype, &lower, result != nullptr ? &extent : nullptr);
  if (outcome != MPI_SUCCESS || result == nullptr) return ErrorCode::out(outcome);
  *result = static_cast<Result>((which != Measure::extent ? lower : 0) +
                                (which != Measure::lower ? extent : 0));
  return MPI_SUCCESS;
}

/// Calls `construct` with the displacements widened.
template <class Construct>
int with_addresses(const char *function, const int *displacements, int count, Construct construct) {
  try {
    const std::vector<MPI_Aint> wide(displacements, displacements + std::max(count, 0));
    return ErrorCode::out(construct(wide.data()));
  } catch (const std::exception &) {
    return failed(function);
  }
}

}  // namespace

extern "C" {

// fortran/stubs/strings.cpp compares with this, and is never given it here.
char transom_strings_[2];

TRANSOM_VISIBLE void *MPI_F_STATUS_IGNORE = fortran_status_ignore();
TRANSOM_VISIBLE void *MPI_F_STATUSES_IGNORE = fortran_statuses_ignore();
TRANSOM_VISIBLE void *MPI_F08_STATUS_IGNORE = fortran_status_ignore();
TRANSOM_VISIBLE void *MPI_F08_STATUSES_IGNORE = fortran_statuses_ignore();

/// A status has one layout in all languages.
int copy_status(const StatusFields *from, StatusFields *to) {
  if (status_or_null(from) == nullptr || status_or_null(to) == nullptr) {
    return ErrorCode::out(MPI_ERR_ARG);
  }
  *to = *from;
  return MPI_SUCCESS;
}

int c_extent(Handle type, MPI_Aint *to) { return measure(Datatype::in(type), Measure::extent, to); }
int c_lower(Handle type, MPI_Aint *to) { return measure(Datatype::in(type), Measure::lower, to); }
int c_upper(Handle type, MPI_Aint *to) { return measure(Datatype::in(type), Measure::upper, to); }

void fortran_extent(const int *type, int *to, int *ierror) {
  *ierror = measure(Datatype::in(*type), Measure::extent, to);
}
void fortran_lower(const int *type, int *to, int *ierror) {
  *ierror = measure(Datatype::in(*type), Measure::lower, to);
}
void fortran_upper(const int *type, int *to, int *ierror) {
  *ierror = measure(Datatype::in(*type), Measure::upper, to);
}

void fortran_address(void *location, int *address, int *ierror) {
  *address = static_cast<int>(reinterpret_cast<MPI_Aint>(fortran_buffer_in(location)));
  *ierror = MPI_SUCCESS;
}

void fortran_hvector(const int *count, const int *length, const int *stride, const int *type,
                     int *result, int *ierror) {
  *ierror = ErrorCode::out(MPI_Type_create_hvector(*count, *length, *stride, Datatype::in(*type),
                                                   one<Datatype, Direction::out>(result)));
}

void fortran_hindexed(const int *count, const int *lengths, const int *displacements,
                      const int *type, int *result, int *ierror) {
  *ierror = with_addresses("MPI_Type_hindexed", displacements, *count, [&](const MPI_Aint *wide) {
    return MPI_Type_create_hindexed(*count, lengths, wide, Datatype::in(*type),
                                    one<Datatype, Direction::out>(result));
  });
}

void fortran_struct(const int *count, const int *lengths, const int *displacements,
                    const int *types, int *result, int *ierror) {
  *ierror = with_addresses("MPI_Type_struct", displacements, *count, [&](const MPI_Aint *wide) {
    return create_struct(*count, lengths, wide, many<Datatype, Direction::in>(types, *count),
                         one<Datatype, Direction::out>(result));
  });
}

void fortran_sync(void *) {}

void fortran_null_copy(int *, int *, void *, void *, void *, int *flag, int *ierror) {
  *flag = 0;
  *ierror = MPI_SUCCESS;
}

void fortran_copy_integer(int *, int *, int *, const int *in, int *out, int *flag, int *ierror) {
  *out = *in;
  *flag = 1;
  *ierror = MPI_SUCCESS;
}

void fortran_copy_address(int *, int *, MPI_Aint *, const MPI_Aint *in, MPI_Aint *out, int *flag,
                          int *ierror) {
  *out = *in;
  *flag = 1;
  *ierror = MPI_SUCCESS;
}

void fortran_null_delete(int *, int *, void *, void *, int *ierror) { *ierror = MPI_SUCCESS; }

void fortran_null_conversion(void *, int *, int *, void *, MPI_Offset *, MPI_Aint *, int *ierror) {
  *ierror = MPI_SUCCESS;
}
}

EXPORT_C(copy_status, Status_c2f);
EXPORT_C(copy_status, Status_f2c);
EXPORT_C(copy_status, Status_c2f08);
EXPORT_C(copy_status, Status_f082c);
EXPORT_C(copy_status, Status_f2f08);
EXPORT_C(copy_status, Status_f082f);
EXPORT_C(c_extent, Type_extent);
EXPORT_C(c_lower, Type_lb);
EXPORT_C(c_upper, Type_ub);

EXPORT_FORTRAN(fortran_extent, type_extent);
EXPORT_FORTRAN(fortran_lower, type_lb);
EXPORT_FORTRAN(fortran_upper, type_ub);
EXPORT_FORTRAN(fortran_address, address);
EXPORT_FORTRAN(fortran_hvector, type_hvector);
EXPORT_FORTRAN(fortran_hindexed, type_hindexed);
EXPORT_FORTRAN(fortran_struct, type_struct);
EXPORT_FORTRAN(fortran_sync, f_sync_reg);
EXPORT_FORTRAN(fortran_null_copy, null_copy_fn);
EXPORT_FORTRAN(fortran_null_copy, comm_null_copy_fn);
EXPORT_FORTRAN(fortran_null_copy, type_null_copy_fn);
EXPORT_FORTRAN(fortran_null_copy, win_null_copy_fn);
EXPORT_FORTRAN(fortran_copy_integer, dup_fn);
EXPORT_FORTRAN(fortran_copy_address, comm_dup_fn);
EXPORT_FORTRAN(fortran_copy_address, type_dup_fn);
EXPORT_FORTRAN(fortran_copy_address, win_dup_fn);
EXPORT_FORTRAN(fortran_null_delete, null_delete_fn);
EXPORT_FORTRAN(fortran_null_delete, comm_null_delete_fn);
EXPORT_FORTRAN(fortran_null_delete, type_null_delete_fn);
EXPORT_FORTRAN(fortran_null_delete, win_null_delete_fn);
EXPORT_FORTRAN(fortran_null_conversion, conversion_fn_null);
EXPORT_FORTRAN(fortran_null_conversion, conversion_fn_null_c);
