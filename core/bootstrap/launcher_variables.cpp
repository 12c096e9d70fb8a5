#include "bootstrap/launcher_variables.hpp"

#include <array>
#include <cstdlib>

#include "base/error.hpp"
#include "bootstrap/pmi_message.hpp"

namespace transom::bootstrap {
namespace {

constexpr const char *claim_variable = "MPIEXEC_CLAIMED_RANK";

/// A variable whose value, from `least` on, shows that the process is one of several.
struct Sign {
  const char *variable;
  int least;
  const char *advice;
};

constexpr const char *slurm_advice = "give srun --mpi=pmix or --mpi=pmi2";
constexpr const char *general_advice = "start it with mpiexec, or have the launcher offer PMIx";

constexpr std::array signs{
    Sign{"SLURM_STEP_NUM_TASKS", 2, slurm_advice},
    Sign{"PMI_SIZE", 2, general_advice},
    Sign{"OMPI_COMM_WORLD_SIZE", 2, general_advice},
    Sign{"MV2_COMM_WORLD_SIZE", 2, general_advice},
    Sign{"FLUX_JOB_SIZE", 2, "give flux -o pmi=simple"},
    Sign{"JSM_NAMESPACE_SIZE", 2, general_advice},
    Sign{"PALS_LOCAL_SIZE", 2, general_advice},
    // Some launchers give no size, so all ranks but the first can tell.
    Sign{"PMI_RANK", 1, general_advice},
    Sign{"PALS_RANKID", 1, general_advice},
    Sign{"ALPS_APP_PE", 1, general_advice},
};

const char *value_of(const char *variable) {
  const char *value = std::getenv(variable);
  return value != nullptr ? value : "";
}

/// It changes if a rank runs another launcher, whose processes the claim must not cover.
std::string describe_rank() {
  std::string description;
  for (const Sign &sign : signs) description += text(value_of(sign.variable), ',');
  for (const char *variable : {"PMI_PORT", "PMIX_NAMESPACE", "PMIX_RANK", "SLURM_STEP_ID"}) {
    description += text(value_of(variable), ',');
  }
  return description;
}

}  // namespace

bool is_set(const char *variable) { return std::getenv(variable) != nullptr; }

void refuse_unusable_launcher() {
  if (is_set("PMI_PORT")) {
    fail(ErrorClass::other,
         "the launcher offers PMI on a port (PMI_PORT), but Transom needs PMI_FD or PMIx: "
         "leave out -pmi-port");
  }
  for (const auto &[variable, least, advice] : signs) {
    if (parse_integer(value_of(variable)).value_or(0) < least) continue;
    fail(ErrorClass::other, variable, " is ", value_of(variable),
         ", so this process is one of several, but its launcher offers neither PMI_FD nor PMIx "
         "for them to find each other: ",
         advice, ". To run each as a job of its own, start it with mpiexec -n 1");
  }
}

void claim_launcher_variables() { setenv(claim_variable, describe_rank().c_str(), 1); }

bool are_launcher_variables_claimed() { return value_of(claim_variable) == describe_rank(); }

}  // namespace transom::bootstrap
