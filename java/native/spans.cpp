#include "spans.hpp"

#include "support.h"

int transom_dimensionCount(MPI_Comm comm) { return transom::support::dimension_count(comm); }

jobject transom_measures(JNIEnv *env, MPI_Datatype datatype) {
  const auto [size, extent, true_lower_bound, true_extent] =
      transom::support::measures_of(datatype);
  const std::array<jlong, 4> values{size, extent, true_lower_bound, true_extent};
  jlongArray array = env->NewLongArray(values.size());
  if (array) env->SetLongArrayRegion(array, 0, values.size(), values.data());
  return array;
}

jobject transom_overrunText(JNIEnv *env, MPI_Count low, MPI_Count high, MPI_Count bytes) {
  return env->NewStringUTF(transom::support::overrun_text("", {low, high}, bytes).c_str());
}

MPI_Count transom_bytesReceived(const MPI_Status *status) {
  MPI_Count bytes = 0;
  PMPI_Get_count_c(status, MPI_BYTE, &bytes);
  return bytes;
}
