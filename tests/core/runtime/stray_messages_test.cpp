// Messages that no rank would send, given to a window of a running job.
#include <gtest/gtest.h>

#include "comm/lifecycle.hpp"
#include "rma/window.hpp"
#include "start_once.hpp"

namespace transom::rma {
namespace {

TEST(StrayMessages, AreRefusedByTheirTarget) {
  runtime::start_once();
  Window window(comm::self(), {});
  window.notifications().set_count(2);
  const auto receive = [&](const Header &header) {
    const transport::EngineLock lock;
    window.inbox().receive(header, {0, {}, {}, 0, true});
  };
  EXPECT_NO_THROW(receive({.verb = Verb::notify, .index = 1}));
  EXPECT_THROW(receive({.verb = Verb::notify, .index = 2}), Error);
  EXPECT_THROW(receive({.verb = Verb::notify, .index = -1}), Error);
  EXPECT_THROW(receive({.verb = Verb::unlock}), Error);
  EXPECT_THROW(receive({.verb = Verb::key_returned, .count = 1}), Error);
  EXPECT_THROW(receive({.verb = Verb::flush, .rank = 1}), Error);
}

}  // namespace
}  // namespace transom::rma
