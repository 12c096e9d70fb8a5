#include "base/biased_lock.hpp"

#include <gtest/gtest.h>

#include <mutex>
#include <thread>

namespace transom {
namespace {

TEST(BiasedLock, ExcludesWhileTheBiasComesAndGoes) {
  for (int round = 0; round < 200; ++round) {
    BiasedLock lock;
    long count = 0;
    std::atomic<long> own_additions{0};
    std::atomic<bool> is_over{false};
    std::thread favourite([&] {
      for (; !is_over.load(std::memory_order_relaxed); ++own_additions) {
        const std::lock_guard guard(lock);
        ++count;
      }
    });
    constexpr int visits = 5;
    for (int visit = 0; visit < visits; ++visit) {
      const long goal = own_additions + (300 << visit);
      spin_until([&] { return own_additions > goal; });
      visit % 2 == 0 ? lock.lock() : spin_until([&] { return lock.try_lock(); });
      const long seen = count;
      std::this_thread::yield();
      count = seen + 1;
      lock.unlock();
    }
    is_over = true;
    favourite.join();
    ASSERT_EQ(count, own_additions + visits);
  }
}

TEST(BiasedLock, RefusesATryWhileItIsHeld) {
  BiasedLock lock;
  // Before the bias is gained, and after.
  for (const int earlier : {0, 1000}) {
    for (int count = 0; count < earlier; ++count) const std::lock_guard guard(lock);
    const std::lock_guard guard(lock);
    EXPECT_FALSE(lock.try_lock());
    std::thread([&] { EXPECT_FALSE(lock.try_lock()); }).join();
  }
}

}  // namespace
}  // namespace transom
