#pragma once

#include <memory>
#include <vector>

#include "comm/group.hpp"

namespace transom::comm {

/// How a group lies on hosts, as one member sees it. A host's leader is its first member.
struct HostLayout {
  /// The members on this host.
  Group local;
  Group leaders;
  /// For each member, the rank of its host's leader among the leaders.
  std::vector<int> host_of_member;
  /// Whether each host's members are consecutive, so that working by host keeps their order.
  bool is_in_order = true;
};

/// Null if the members are all on one host, or each on its own.
std::unique_ptr<const HostLayout> lay_out(const Group &group);

}  // namespace transom::comm
