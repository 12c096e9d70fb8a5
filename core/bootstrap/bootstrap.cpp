#include "bootstrap/bootstrap.hpp"

#include <cstdio>

#include "base/error.hpp"
#include "bootstrap/clients.hpp"
#include "bootstrap/launcher_variables.hpp"

namespace transom::bootstrap {

ProcessManager &Bootstrap::manager() {
  fail(ErrorClass::unsupported_operation, "the launcher starts no processes and keeps no names");
}

void fail_unpublished(int rank, std::string_view key) {
  fail(ErrorClass::internal, "rank ", rank, " has not published '", key, "'");
}

int exit_status_of_abort(int status) {
  const int low_byte = status & 0xff;
  return low_byte == 0 && status != 0 ? 1 : low_byte;
}

std::unique_ptr<Bootstrap> connect() {
  if (!is_set("PMI_FD") && are_launcher_variables_claimed()) return run_alone();
  if (!is_set("PMI_FD") && !is_set("PMIX_RANK")) {
    refuse_unusable_launcher();
    return run_alone();
  }
  // A launcher reads through a pipe, so stdio would hold back the lines before a hang or a crash.
  std::fflush(stdout);
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  auto connection = is_set("PMI_FD") ? connect_pmi() : connect_pmix();
  claim_launcher_variables();
  return connection;
}

}  // namespace transom::bootstrap
