#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tools/checker/analysis/shape.hpp"

// Reports. Any thread may make one, under any lock.
namespace transom::checker {

struct Finding {
  struct Step {
    int rank;
    std::string action;
    /// As sites::location_of() gives it.
    std::string location;
  };

  /// Findings of one kind with the same actions on the same lines are one bug.
  std::string kind;
  std::string place{};
  std::vector<Step> steps{};
  std::string advice{};
};

/// Tells mpiexec that this rank is being checked. False if mpiexec has not asked for that.
bool open_findings(int rank);
/// Prints it, unless some rank has already reported the bug.
void report(const Finding &finding);
/// Says once for the job that the checker may miss bugs, and why. That is no failure.
void note_limit(std::string_view reason);

/// "bytes 0 to 3", counted from a base; or with addresses if the base is 0.
std::string describe_bytes(Run bytes, std::uint64_t base);

}  // namespace transom::checker
