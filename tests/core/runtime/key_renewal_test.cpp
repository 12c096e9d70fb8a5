#include "transport/key_renewal.hpp"

#include <gtest/gtest.h>

#include <future>
#include <vector>

#include "memory/adoption/ledger.hpp"
#include "start_once.hpp"

namespace transom::transport {
namespace {

struct Issuer final : KeyIssuer {
  bool recall_stale_keys() override { return true; }
};

// A lone rank has no progress thread, which to a hook is like one that cannot get the engine lock.
TEST(KeyRenewal, ACallThatReplacesPagesOutwaitsABusyLibrary) {
  runtime::start_once();
  const std::vector<char> window(100);
  const auto pages = memory::Pages::under(address_of(window.data()), window.size());
  const memory::Pin pin(pages);
  Issuer issuer;
  {
    const EngineLock lock;
    add_key_issuer(issuer);
  }
  const auto call = std::async(std::launch::async, [&] {
    return memory::Pin::report_losses_of([&] {
      memory::LedgerLock()->invalidate_watches(pages);
      return 0L;
    });
  });
  while (!may_have_stale_keys()) std::this_thread::yield();
  EXPECT_EQ(call.wait_for(std::chrono::milliseconds(1500)), std::future_status::timeout);
  renew_keys();
  EXPECT_EQ(call.wait_for(std::chrono::seconds(15)), std::future_status::ready);
  const EngineLock lock;
  remove_key_issuer(issuer);
}

}  // namespace
}  // namespace transom::transport
