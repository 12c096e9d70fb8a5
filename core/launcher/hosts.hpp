#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace transom::launcher {

struct Host {
  std::string name;
  /// 0 if it was not given.
  int slots = 0;

  bool operator==(const Host &) const = default;
};

/// "a,b:4".
std::vector<Host> parse_host_list(std::string_view list);
/// A host on each line, as "name", "name:4" or "name slots=4", with comments after "#".
std::vector<Host> parse_hostfile(std::string_view content);

std::vector<Host> read_hostfile(const std::string &path);
/// Decides without a name server, which may be slow or absent.
bool is_this_machine(const Host &host);

}  // namespace transom::launcher
