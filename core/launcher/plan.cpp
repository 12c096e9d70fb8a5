#include "launcher/plan.hpp"

#include <sys/stat.h>

#include "base/error.hpp"
#include "launcher/binding.hpp"
#include "launcher/placement.hpp"

namespace transom::launcher {
namespace {

void require_this_machine(const bootstrap::ChildProgram &child) {
  std::vector<HostEntry> hosts;
  if (!child.hostfile.empty()) hosts = read_hostfile(child.hostfile);
  if (!child.hosts.empty()) hosts = parse_host_list(child.hosts);
  for (const HostEntry &host : hosts) {
    if (is_this_machine(host)) continue;
    fail(ErrorClass::spawn, "'", host.name, "' is another machine, and this job was started for ",
         "one: give mpiexec every host with -hosts or -hostfile");
  }
}

Program program_of(bootstrap::ChildProgram child) {
  require_this_machine(child);
  Surroundings surroundings{{}, false, child.directory};
  for (const std::string &assignment : child.variables) {
    const auto equals = assignment.find('=');
    if (equals == std::string::npos) continue;
    surroundings.variables.push_back({assignment.substr(0, equals), assignment.substr(equals + 1)});
  }
  Program program;
  program.ranks = child.ranks;
  program.surroundings = std::move(surroundings);
  program.command = std::move(child.command);
  return program;
}

}  // namespace

Plan make_plan(const Options &options, int ranks) {
  Plan plan;
  for (const Program &program : options.programs) {
    plan.application_of_rank.insert(plan.application_of_rank.end(), program.ranks,
                                    static_cast<int>(plan.executables.size()));
    plan.executables.push_back(find_executable(options, program));
    plan.program_names.push_back(program.command.front());
  }
  plan.processors_of_rank = plan_binding(options, ranks);
  plan.process_mapping = process_mapping(options, ranks);
  return plan;
}

Plan plan_spawned_job(const FileDescriptor &request) {
  struct stat status {};
  fstat(request.get(), &status);
  std::string encoded(status.st_size, '\0');
  if (pread(request.get(), encoded.data(), encoded.size(), 0) != status.st_size) {
    fail_system("read the request");
  }
  Options options;
  for (bootstrap::ChildProgram &child : bootstrap::decode_programs(encoded)) {
    options.programs.push_back(program_of(std::move(child)));
  }
  if (options.programs.empty()) fail(ErrorClass::spawn, "the request names no program");
  return make_plan(options, settle_rank_counts(options));
}

}  // namespace transom::launcher
