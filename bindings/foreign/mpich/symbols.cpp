#include "abi.hpp"

using namespace transom::foreign;

extern "C" {

alignas(64) int mpipriv1_[7];
alignas(64) int mpipriv2_[6];
alignas(64) char mpiprivc_[2];
alignas(64) int mpifcmb5_;
alignas(64) int mpifcmb9_;
alignas(64) int mpifcmba_;

TRANSOM_VISIBLE std::intptr_t unweighted_variable __asm__("MPI_UNWEIGHTED") = unweighted;
TRANSOM_VISIBLE std::intptr_t weights_empty_variable __asm__("MPI_WEIGHTS_EMPTY") = weights_empty;
TRANSOM_VISIBLE std::intptr_t all_pvars __asm__("MPI_T_PVAR_ALL_HANDLES") = all_pvar_handles;

TRANSOM_VISIBLE int MPIX_GPU_query_support(int, int *is_supported) {
  *is_supported = 0;
  return MPI_SUCCESS;
}

/// MPI_COMM_DUP_FN and its kin.
TRANSOM_VISIBLE int MPIR_Dup_fn(Handle, int, void *, void *in, void *out, int *flag) {
  *static_cast<void **>(out) = in;
  *flag = 1;
  return MPI_SUCCESS;
}
}
