#include "bootstrap/bootstrap.hpp"

#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <map>

#include "base/error.hpp"
#include "bootstrap/clients.hpp"
#include "bootstrap/pmi_message.hpp"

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

bool is_set(const char *name) { return std::getenv(name) != nullptr; }

/// Many jobs of one rank, where one job of many was meant, would give wrong answers quietly.
void refuse_unusable_launcher() {
  if (is_set("PMI_PORT")) {
    fail(ErrorClass::other,
         "the launcher offers PMI on a port (PMI_PORT), but Transom needs PMI_FD or PMIx: "
         "leave out -pmi-port");
  }
  const char *tasks = std::getenv("SLURM_STEP_NUM_TASKS");
  if (tasks != nullptr && parse_integer(tasks).value_or(1) > 1 && !is_set("PMI_RANK")) {
    fail(ErrorClass::other, "srun started ", tasks,
         " tasks with no way to find each other: give it --mpi=pmix or --mpi=pmi2");
  }
}

}  // namespace

void fail_unpublished(int rank, std::string_view key) {
  fail(ErrorClass::internal, "rank ", rank, " has not published '", key, "'");
}

int exit_status_of_abort(int status) {
  const int low_byte = status & 0xff;
  return low_byte == 0 && status != 0 ? 1 : low_byte;
}

std::unique_ptr<Bootstrap> connect() {
  if (!is_set("PMI_FD") && !is_set("PMIX_RANK")) {
    refuse_unusable_launcher();
    return std::make_unique<Alone>();
  }
  // A launcher reads through a pipe, so stdio would hold back the lines before a hang or a crash.
  std::fflush(stdout);
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  return is_set("PMI_FD") ? connect_pmi() : connect_pmix();
}

}  // namespace transom::bootstrap
