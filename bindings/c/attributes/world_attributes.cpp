#include "c/attributes/world_attributes.hpp"

#include <mpi.h>

#include <climits>
#include <cstdlib>

#include "base/text.hpp"
#include "bootstrap/pmi_message.hpp"
#include "c/errors/error_codes.hpp"
#include "runtime/runtime.hpp"

namespace transom::shim {
namespace {

/// The ranks of one host read the same clock.
bool is_on_one_host(const bootstrap::Bootstrap &launcher) {
  for (int rank = 0; rank < launcher.size(); ++rank) {
    if (launcher.host_of(rank) != 0) return false;
  }
  return true;
}

int universe_size_of(bootstrap::Bootstrap &launcher) {
  const char *given = std::getenv("MPIEXEC_UNIVERSE_SIZE");
  const auto size = bootstrap::parse_integer(normalised(given != nullptr ? given : ""));
  return std::max(launcher.size(), size ? *size : launcher.universe_size());
}

struct WorldAttributes {
  int tag_upper_bound = INT_MAX;
  int input_output_rank = MPI_ANY_SOURCE;
  int host_rank = MPI_PROC_NULL;
  int wtime_is_global = is_on_one_host(runtime::launcher());
  int application_number = runtime::launcher().application_number();
  int universe_size = universe_size_of(runtime::launcher());
};

}  // namespace

int *world_attribute(int keyval) {
  static WorldAttributes values;
  switch (keyval) {
    case MPI_TAG_UB:
      return &values.tag_upper_bound;
    case MPI_IO:
      return &values.input_output_rank;
    case MPI_HOST:
      return &values.host_rank;
    case MPI_WTIME_IS_GLOBAL:
      return &values.wtime_is_global;
    case MPI_APPNUM:
      return &values.application_number;
    case MPI_UNIVERSE_SIZE:
      return &values.universe_size;
    case MPI_LASTUSEDCODE:
      return last_used_error_class();
    default:
      return nullptr;
  }
}

}  // namespace transom::shim
