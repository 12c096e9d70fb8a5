#include "bootstrap/programs.hpp"

#include <sched.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>
#include <memory>

#include "base/records.hpp"

namespace transom::bootstrap {
namespace {

bool is_executable(const std::string &path) {
  struct stat status {};
  return stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) &&
         access(path.c_str(), X_OK) == 0;
}

}  // namespace

std::string absolute(const std::string &path) {
  if (path.starts_with('/')) return path;
  const std::unique_ptr<char, decltype(&std::free)> here(getcwd(nullptr, 0), std::free);
  if (!here) fail_system("find the current directory");
  return text(here.get(), '/', path);
}

std::optional<std::string> search(std::string_view directories, std::string_view name) {
  for (const std::string_view directory : split(directories, ":")) {
    std::string candidate = text(directory, '/', name);
    if (is_executable(candidate)) return candidate;
  }
  return std::nullopt;
}

std::string locate(const std::string &name, std::string_view directories,
                   const std::string &working_directory) {
  const bool is_bare = name.find('/') == std::string::npos;
  if (const auto found = is_bare ? search(directories, name) : std::nullopt)
    return absolute(*found);
  // Other MPIs run "mpiexec a.out" without a "./", so scripts rely on it.
  std::vector<std::string> candidates{absolute(name)};
  if (!working_directory.empty() && !name.starts_with('/')) {
    candidates.insert(candidates.begin(), text(working_directory, '/', name));
  }
  bool exists = false;
  for (const std::string &candidate : candidates) {
    if (is_executable(candidate)) return candidate;
    exists = exists || (!name.empty() && access(candidate.c_str(), F_OK) == 0);
  }
  if (exists) {
    throw CannotRun(CannotRun::not_executable,
                    text("cannot run '", name, "': it is not an executable file"));
  }
  throw CannotRun(CannotRun::not_found, text("cannot run '", name, "': no such file",
                                             is_bare ? " on PATH or in the directory" : ""));
}

std::string take_parent_port_variable() {
  const char *value = std::getenv(parent_port_variable);
  std::string port = value != nullptr ? value : "";
  unsetenv(parent_port_variable);
  return port;
}

std::string encode_programs(std::span<const ChildProgram> programs) {
  std::vector<std::string> records;
  for (const auto &[command, ranks, directory, hosts, hostfile, variables] : programs) {
    records.push_back(join_records(std::vector{join_records(command), to_record(ranks), directory,
                                               hosts, hostfile, join_records(variables)}));
  }
  return join_records(records);
}

std::vector<ChildProgram> decode_programs(std::string_view encoded) {
  std::vector<ChildProgram> programs;
  for (const std::string &record : split_records(encoded)) {
    const std::vector<std::string> fields = split_records(record);
    if (fields.size() != 6 || fields[0].empty() || from_record<int>(fields[1]) < 1) {
      fail(ErrorClass::other, "the request is not one that this release of Transom sends");
    }
    programs.push_back({split_records(fields[0]), from_record<int>(fields[1]), fields[2], fields[3],
                        fields[4], split_records(fields[5])});
  }
  return programs;
}

int count_processors() {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0
             ? CPU_COUNT(&allowed)
             : static_cast<int>(sysconf(_SC_NPROCESSORS_ONLN));
}

}  // namespace transom::bootstrap
