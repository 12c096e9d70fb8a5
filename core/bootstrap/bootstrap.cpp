#include "bootstrap/bootstrap.hpp"

#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <map>

#include "base/error.hpp"
#include "bootstrap/clients.hpp"
#include "bootstrap/launcher_variables.hpp"

namespace transom::bootstrap {
namespace {

class Alone final : public Bootstrap {
 public:
  int rank() const override { return 0; }
  int size() const override { return 1; }
  int application_number() const override { return 0; }
  int host_of(int /*rank*/) const override { return 0; }

  void put(std::string_view key, std::string_view value) override {
    values_[std::string(key)] = value;
  }
  void fence() override {}
  std::string get(int rank, std::string_view key) override {
    const auto found = values_.find(key);
    if (rank != 0 || found == values_.end()) fail_unpublished(rank, key);
    return found->second;
  }

  void finalize() override {}
  void abort(int status) override {
    std::fflush(nullptr);
    _exit(exit_status_of_abort(status));
  }

 private:
  std::map<std::string, std::string, std::less<>> values_;
};

}  // namespace

void fail_unpublished(int rank, std::string_view key) {
  fail(ErrorClass::internal, "rank ", rank, " has not published '", key, "'");
}

int exit_status_of_abort(int status) {
  const int low_byte = status & 0xff;
  return low_byte == 0 && status != 0 ? 1 : low_byte;
}

std::unique_ptr<Bootstrap> connect() {
  if (!is_set("PMI_FD") && are_launcher_variables_claimed()) return std::make_unique<Alone>();
  if (!is_set("PMI_FD") && !is_set("PMIX_RANK")) {
    refuse_unusable_launcher();
    return std::make_unique<Alone>();
  }
  // A launcher reads through a pipe, so stdio would hold back the lines before a hang or a crash.
  std::fflush(stdout);
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  auto connection = is_set("PMI_FD") ? connect_pmi() : connect_pmix();
  claim_launcher_variables();
  return connection;
}

}  // namespace transom::bootstrap
