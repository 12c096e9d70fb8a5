#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace transom::launcher {

struct HostEntry {
  std::string name;
  /// 0 if it was not given.
  int slots = 0;
  /// These are empty if they were not given. The binding is in Hydra's words.
  std::string binding{};
  std::string user{};
  std::string port{};

  bool operator==(const HostEntry &) const = default;
};

/// "a,b:4".
std::vector<HostEntry> parse_host_list(std::string_view list);
/// A host on each line, as "name", "name:4" or "name slots=4", and then any of Hydra's and
/// Open MPI's other keys. Comments follow "#".
std::vector<HostEntry> parse_hostfile(std::string_view content);

std::vector<HostEntry> read_hostfile(const std::string &path);
/// Decides without a name server, which may be slow or absent.
bool is_this_machine(const HostEntry &host);

}  // namespace transom::launcher
