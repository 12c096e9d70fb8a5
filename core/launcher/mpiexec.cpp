#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "base/error.hpp"
#include "launcher/checking.hpp"
#include "launcher/console.hpp"
#include "launcher/job.hpp"
#include "launcher/placement.hpp"
#include "launcher/profiling.hpp"
#include "launcher/remote_launch.hpp"

namespace transom::launcher {
namespace {

constexpr int status_of_misuse = 2;

/// Otherwise a pipe could take the number of a closed stdin or stdout.
void open_standard_descriptors() {
  for (const int number : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(number, F_GETFD) < 0 && open("/dev/null", O_RDWR) < 0) fail_system("open /dev/null");
  }
}

int run(const std::vector<std::string> &arguments) {
  open_standard_descriptors();
  if (arguments.size() == 1 && arguments[0] == bootstrap::serving_option)
    return serve_parent_process();
  Options options = parse_options(arguments);
  if (options.mode != Mode::run) {
    const std::string answer =
        options.mode == Mode::help ? help_text() : "mpiexec (Transom) " TRANSOM_VERSION "\n";
    return write_all(STDOUT_FILENO, answer) ? 0 : 1;
  }
  const char *timeout = std::getenv("MPIEXEC_TIMEOUT");
  if (!options.timeout && timeout != nullptr && !normalised(timeout).empty()) {
    options.timeout = parse_seconds("MPIEXEC_TIMEOUT", timeout);
  }
  if (!options.hostfile.empty()) {
    if (!options.hosts.empty()) fail(ErrorClass::argument, "give -hosts or -hostfile, not both");
    options.hosts = read_hostfile(options.hostfile);
  }
  const int ranks = settle_rank_counts(options);
  const auto remote = std::ranges::find_if_not(options.hosts, is_this_machine);
  const bool is_remote = remote != options.hosts.end();
  if (!is_remote) apply_binding_of_hosts(options);
  const auto run_with = [&](const auto &tool) {
    const int status = is_remote ? hand_over_and_wait(options, *remote) : run_job(options, ranks);
    return tool.finish(ranks) || status != 0 ? status : 1;
  };
  const bool profiles = !options.profile_file.empty() || !options.trace_file.empty();
  if (options.checks && profiles)
    fail(ErrorClass::argument, "--check cannot go with --profile or --trace");
  if (options.checks) return run_with(Checking(options, is_remote));
  if (profiles) return run_with(Profiling(options, ranks, is_remote));
  if (is_remote) hand_over(options, *remote);
  return run_job(options, ranks);
}

}  // namespace
}  // namespace transom::launcher

int main(int argc, char **argv) {
  using namespace transom::launcher;
  try {
    return run({argv + std::min(argc, 1), argv + argc});
  } catch (const CannotRun &error) {
    say(error.what());
    return error.status;
  } catch (const std::exception &error) {
    say(error.what());
    return status_of_misuse;
  }
}
