#pragma once

// What launchers leave in the environment.
namespace transom::bootstrap {

bool is_set(const char *variable);

/// Many jobs of one rank, where one job of many was meant, would give wrong answers quietly. So
/// this fails if a launcher has started several processes and offers them no protocol of ours.
void refuse_unusable_launcher();

/// Notes in the environment that this process is the rank that the variables describe.
void claim_launcher_variables();
/// Whether they describe a rank that started this process, which is then a job of its own.
bool are_launcher_variables_claimed();

}  // namespace transom::bootstrap
