#include "processes/port.hpp"

#include <gtest/gtest.h>
#include <sys/socket.h>

#include <future>

#include "base/sockets.hpp"
#include "base/text.hpp"
#include "start_once.hpp"

namespace transom::processes {
namespace {

using Stage = Handshake::Stage;

// On a busy host, a caller can lose its processor between connecting and speaking.
TEST(Port, ACrowdOfCallersDoesNotPushOutOneThatIsSlowToSpeak) {
  runtime::start_once();
  Port port({});
  const std::vector<std::string_view> fields = split(port.name(), "/");
  const auto call = [&] {
    return Handshake(Handshake::Role::caller, connect_to(fields[0], SOCK_STREAM), false);
  };
  const auto step = [&](Handshake &caller) {
    pollfd wanted = caller.awaited();
    poll(&wanted, 1, 60'000);
    caller.advance(fields[1]);
    return caller.stage();
  };
  auto bridge = std::async(std::launch::async, [&] { return port.accept(std::nullopt, -1, ""); });
  Handshake slow = call();
  std::vector<Handshake> crowd;
  while (crowd.size() < 100) {
    step(crowd.emplace_back(call()));
    EXPECT_EQ(step(crowd.back()), Stage::proven);
  }
  if (step(slow) != Stage::awaiting_proof || step(slow) != Stage::proven) {
    port.close();
    FAIL() << "the port has hung up";
  }
  const FileDescriptor connection = slow.conclude(fields[1]);
  EXPECT_TRUE(bridge.get());
}

}  // namespace
}  // namespace transom::processes
