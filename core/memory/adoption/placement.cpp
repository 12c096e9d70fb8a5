#include "memory/adoption/placement.hpp"

#include <linux/mempolicy.h>

#include <atomic>

#include "memory/system/procfs.hpp"
#include "memory/system/raw_call.hpp"

namespace transom::memory {
namespace {

bool has_several_nodes() {
  // A static with a guard would take a lock.
  static constinit std::atomic<int> answer{-1};
  if (answer < 0) {
    const ProcFile nodes("/sys/devices/system/node/has_memory");
    answer = nodes && !nodes.all_lines([](std::string_view line) { return line.size() == 1; });
  }
  return answer == 1;
}

}  // namespace

Placement::Placement(Pages pages) {
  if (!has_several_nodes()) return;
  std::array<std::uint64_t, most_pages> addresses{};
  const std::size_t count = pages.size() / page_size();
  for (std::size_t index = 0; index < count; ++index) {
    addresses[index] = pages.first + index * page_size();
  }
  if (raw_call(SYS_move_pages, 0, count, addresses.data(), 0, nodes_.data(), 0) == 0)
    count_ = count;
}

void Placement::apply_to(std::uint64_t first) const {
  std::array<std::uint64_t, most_pages> addresses{};
  std::array<int, most_pages> nodes{};
  std::array<int, most_pages> results{};
  std::size_t count = 0;
  for (std::size_t index = 0; index < count_; ++index) {
    // An absent page has an error code for a node.
    if (nodes_[index] < 0) continue;
    addresses[count] = first + index * page_size();
    nodes[count++] = nodes_[index];
  }
  if (count == 0) return;
  raw_call(SYS_move_pages, 0, count, addresses.data(), nodes.data(), results.data(), MPOL_MF_MOVE);
}

void copy_memory_policy(std::uint64_t from, Pages to) {
  if (!has_several_nodes()) return;
  constexpr std::size_t most_nodes = 1024;
  std::array<std::uint64_t, most_nodes / 64> nodes{};
  int mode = 0;
  if (raw_call(SYS_get_mempolicy, &mode, nodes.data(), most_nodes, from, MPOL_F_ADDR) != 0) return;
  // The file remembers a policy, and the kernel skips a call that seems to change nothing.
  if (mode == MPOL_DEFAULT) raw_call(SYS_mbind, to.first, to.size(), MPOL_LOCAL, 0, 0, 0);
  raw_call(SYS_mbind, to.first, to.size(), mode, nodes.data(), most_nodes + 1, 0);
}

}  // namespace transom::memory
