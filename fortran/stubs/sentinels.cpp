#include "stubs/sentinels.hpp"

// The linker warns unless these are aligned as widely as any compiler option aligns a common block.
alignas(64) int transom_buffers_[3];
alignas(64) MPI_Status transom_statuses_[4];
alignas(64) int transom_arrays_[6];
alignas(64) char transom_strings_[2];

// What C compares with a status that it was handed by Fortran.
MPI_Fint *MPI_F_STATUS_IGNORE = reinterpret_cast<MPI_Fint *>(&transom_statuses_[0]);
MPI_Fint *MPI_F_STATUSES_IGNORE = reinterpret_cast<MPI_Fint *>(&transom_statuses_[1]);
MPI_F08_status *MPI_F08_STATUS_IGNORE = reinterpret_cast<MPI_F08_status *>(&transom_statuses_[0]);
MPI_F08_status *MPI_F08_STATUSES_IGNORE = reinterpret_cast<MPI_F08_status *>(&transom_statuses_[1]);
