// Messages that no rank would send, given to a window of a running job.
#include <gtest/gtest.h>

#include "comm/lifecycle.hpp"
#include "rma/window.hpp"
#include "runtime/runtime.hpp"

namespace transom::rma {
namespace {

TEST(StrayMessages, ABarrierHasOnlySoManyRounds) {
  runtime::start();
  Window window(comm::self(), {});
  const auto receive_round = [&](std::int64_t round) {
    const transport::EngineLock lock;
    window.receive({.verb = Verb::barrier, .index = round}, {0, {}, {}, 0, true});
  };
  EXPECT_NO_THROW(receive_round(31));
  EXPECT_THROW(receive_round(32), Error);
  EXPECT_THROW(receive_round(-1), Error);
}

}  // namespace
}  // namespace transom::rma
