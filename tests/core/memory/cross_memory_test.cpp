#include "memory/cross_memory.hpp"

#include <gtest/gtest.h>

#include <array>
#include <thread>
#include <vector>

#include "base/mapping.hpp"
#include "memory/host_file.hpp"

namespace transom::memory {
namespace {

TEST(Gate, ShutsOnlyOnceAWriteHasEnded) {
  const host_file::Plan plan{1, 0};
  host_file::open(host_file::create(plan), plan, 0);
  static Gate gate;
  gate.install();
  if (!gate.leads_to_owner()) GTEST_SKIP() << "cross-memory attach is denied";

  constexpr std::size_t bytes = 4 << 20;
  std::vector<std::byte> memory(bytes);
  const std::array versions{std::vector(bytes, std::byte{1}), std::vector(bytes, std::byte{2})};
  std::atomic<int> writes{0};
  const std::jthread visitor([&](const std::stop_token &token) {
    while (!token.stop_requested()) {
      if (gate.write(address_of(memory.data()), versions[writes % 2]) == Gate::Outcome::copied)
        ++writes;
    }
  });
  for (int round = 0; round < 20; ++round) {
    spin_until([&, goal = writes + 1] { return writes >= goal; });
    // The next write gets under way.
    std::this_thread::sleep_for(std::chrono::microseconds(100));
    const ShutGate shut;
    ASSERT_TRUE(!shut.is_empty() || memory.front() == memory.back()) << "in round " << round;
  }
}

}  // namespace
}  // namespace transom::memory
