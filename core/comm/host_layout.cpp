#include "comm/host_layout.hpp"

#include <unordered_map>

#include "transport/engine.hpp"

namespace transom::comm {
namespace {

bool spans_hosts(const Group &group) {
  const int here = transport::host_of(transport::rank());
  for (int member = 0; member < group.size(); ++member) {
    if (transport::host_of(group.job_rank(member)) != here) return true;
  }
  return false;
}

}  // namespace

std::unique_ptr<const HostLayout> lay_out(const Group &group) {
  if (!transport::has_other_hosts() || !spans_hosts(group)) return nullptr;

  auto layout = std::make_unique<HostLayout>();
  std::unordered_map<int, int> index_of_host;
  std::vector<int> local;
  std::vector<int> leaders;
  for (int member = 0; member < group.size(); ++member) {
    const int job_rank = group.job_rank(member);
    const int host = transport::host_of(job_rank);
    const auto [entry, is_new] = index_of_host.emplace(host, static_cast<int>(leaders.size()));
    if (is_new) leaders.push_back(job_rank);
    if (host == transport::host_of(transport::rank())) local.push_back(job_rank);
    if (entry->second + 1 != std::ssize(leaders)) layout->is_in_order = false;
    layout->host_of_member.push_back(entry->second);
  }
  if (std::ssize(leaders) == group.size()) return nullptr;
  layout->local = Group(std::move(local));
  layout->leaders = Group(std::move(leaders));
  return layout;
}

}  // namespace transom::comm
