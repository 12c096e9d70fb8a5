// Two channels, whose packets the test carries, changes and reorders.
#include "transport/network/network_channel.hpp"

#include <gtest/gtest.h>

#include <cstring>
#include <utility>

namespace transom::transport {
namespace {

using Bytes = std::vector<std::byte>;
using Values = std::map<int, std::string>;

class MockLauncher final : public bootstrap::Bootstrap {
 public:
  MockLauncher(int rank, Values &values) : rank_(rank), values_(values) {}
  int rank() const override { return rank_; }
  int size() const override { return 2; }
  int application_number() const override { return 0; }
  int host_of(int rank) const override { return rank; }
  void put(std::string_view /*key*/, std::string_view value) override { values_[rank_] = value; }
  void fence() override {}
  std::string get(int rank, std::string_view /*key*/) override { return values_.at(rank); }
  void finalize() override {}
  void abort(int /*status*/) override { std::abort(); }

 private:
  int rank_;
  Values &values_;
};

struct Wire {
  Fabric::Listener *listener = nullptr;
  std::vector<Bytes> sent;
  std::vector<Bytes> arriving;
  bool is_stalled = false;
  std::vector<void *> unfinished;
};

class MockFabric final : public Fabric {
 public:
  explicit MockFabric(Wire &wire) : wire_(wire) {}
  std::string address() const override { return "mock"; }
  void connect(int /*peer*/, std::string_view /*address*/) override {}
  bool send(int /*peer*/, std::span<const std::byte> bytes, std::span<const std::byte> tail,
            void *ticket) override {
    Bytes &packet = wire_.sent.emplace_back(bytes.begin(), bytes.end());
    packet.insert(packet.end(), tail.begin(), tail.end());
    if (wire_.is_stalled) wire_.unfinished.push_back(ticket);
    return !wire_.is_stalled;
  }
  bool progress() override {
    const auto packets = std::exchange(wire_.arriving, {});
    for (const Bytes &packet : packets) wire_.listener->on_packet(packet);
    return !packets.empty();
  }
  int arm() override { return -1; }
  NetworkDevice device_to(int /*peer*/) const override { return {}; }

 private:
  Wire &wire_;
};

std::vector<std::string> delivered;

struct Rank {
  Rank(int rank, Values &values)
      : launcher(rank, values),
        channel(
            launcher,
            [this](Fabric::Listener &listener) {
              wire.listener = &listener;
              return std::unique_ptr<Fabric>(std::make_unique<MockFabric>(wire));
            },
            [](Protocol, const Fragment &fragment) {
              delivered.emplace_back(reinterpret_cast<const char *>(fragment.payload.data()),
                                     fragment.payload.size());
            }) {}

  void receive(std::vector<Bytes> packets) {
    wire.arriving = std::move(packets);
    channel.poll();
  }

  MockLauncher launcher;
  Wire wire;
  NetworkChannel channel;
};

class Network : public testing::Test {
 protected:
  Network() { delivered.clear(); }

  bool send(std::string_view word, Urgency urgency = Urgency::normal) {
    const int header = 7;
    std::int64_t offset = 0;
    return sender.channel.send({1, Protocol::rma, urgency, header}, {word.data(), std::ssize(word)},
                               offset);
  }
  Bytes packet_of(std::string_view word) {
    send(word);
    return sender.wire.sent.back();
  }
  template <class Value>
  static Bytes changed(Bytes packet, std::size_t at, Value value) {
    std::memcpy(&packet[at], &value, sizeof value);
    return packet;
  }

  Values values;
  Rank sender{0, values};
  Rank receiver{1, values};
};

using Words = std::vector<std::string>;

TEST_F(Network, PacksDeferredMessagesUntilAPush) {
  send("one", Urgency::deferred);
  send("two", Urgency::deferred);
  EXPECT_TRUE(sender.wire.sent.empty());
  sender.channel.push();
  ASSERT_EQ(sender.wire.sent.size(), 1);
  receiver.receive(sender.wire.sent);
  EXPECT_EQ(delivered, (Words{"one", "two"}));
}

TEST_F(Network, HoldsKeptDataUntilItsPacketsHaveLeft) {
  const std::string data = std::string(Packet::capacity, 'a') + std::string(100'000, 'b');
  const int header = 7;
  Envelope envelope(1, Protocol::rma, Urgency::deferred, header);
  envelope.is_data_kept = true;
  std::int64_t offset = 0;
  const auto go_on = [&] {
    return sender.channel.send(envelope, {data.data(), std::ssize(data)}, offset);
  };
  send("lock", Urgency::deferred);
  sender.wire.is_stalled = true;
  EXPECT_FALSE(go_on());
  ASSERT_EQ(sender.wire.unfinished.size(), 2);
  sender.wire.listener->on_sent(sender.wire.unfinished[1]);
  EXPECT_FALSE(go_on());
  sender.wire.listener->on_sent(sender.wire.unfinished[0]);
  EXPECT_TRUE(go_on());

  receiver.receive(sender.wire.sent);
  ASSERT_EQ(delivered.size(), 3);
  EXPECT_EQ(delivered[0] + delivered[1] + delivered[2], "lock" + data);
}

TEST_F(Network, RestoresTheOrderOfPackets) {
  const std::vector packets{packet_of("one"), packet_of("two"), packet_of("three")};
  receiver.receive({packets[2], packets[1], packets[0]});
  EXPECT_EQ(delivered, (Words{"one", "two", "three"}));
}

TEST_F(Network, IgnoresWhatIsNotFromItsJob) {
  const Bytes good = packet_of("one");
  Bytes wrong_token = good;
  wrong_token[offsetof(PacketHeader, token)] ^= std::byte{1};
  receiver.receive({wrong_token,
                    changed(wrong_token, offsetof(PacketHeader, kind), PacketKind::ping),
                    changed(good, offsetof(PacketHeader, source), 2),
                    changed(good, offsetof(PacketHeader, source), -1),
                    Bytes(good.begin(), good.begin() + sizeof(PacketHeader) - 1), Bytes()});
  EXPECT_TRUE(delivered.empty());
  EXPECT_TRUE(receiver.wire.sent.empty());
  receiver.receive({good});
  EXPECT_EQ(delivered, Words{"one"});
}

TEST_F(Network, EndsTheJobAtAMalformedFrame) {
  const Bytes good = packet_of("one");
  constexpr std::size_t frame = sizeof(PacketHeader);
  for (std::size_t size = frame + 1; size < good.size(); ++size) {
    EXPECT_DEATH(receiver.receive({Bytes(good.begin(), good.begin() + size)}),
                 "rank 1 cannot handle a message from rank 0: a packet ends inside a frame");
  }
  EXPECT_DEATH(receiver.receive({changed(good, frame, UINT32_MAX)}), "ends inside a frame");
  EXPECT_DEATH(receiver.receive({changed(good, frame + 4, std::uint8_t{protocol_count})}),
               "no known protocol");
}

TEST_F(Network, StopsTakingMessagesWhileAPeerTakesNoPackets) {
  sender.wire.is_stalled = true;
  int taken = 0;
  while (taken < 100 && send("word")) ++taken;
  EXPECT_EQ(taken, 8);
  sender.wire.listener->on_sent(sender.wire.unfinished.front());
  EXPECT_TRUE(send("word"));
}

TEST_F(Network, KeepsAPeerThatAnswersPings) {
  send("one");
  for (int check = 0; check < 3 * NetworkChannel::checks_per_timeout; ++check) {
    sender.channel.check_liveness();
    receiver.receive(std::exchange(sender.wire.sent, {}));
    sender.receive(std::exchange(receiver.wire.sent, {}));
  }
  EXPECT_EQ(delivered, Words{"one"});
}

TEST_F(Network, AsksTheLauncherNothingWhileItCloses) {
  const Bytes first = packet_of("one");
  receiver.channel.begin_closing();
  // A question to the launcher would now throw, and that ends the process.
  values.clear();
  receiver.receive({first});
  EXPECT_TRUE(delivered.empty());
}

TEST_F(Network, LetsAPeerLeaveAtTheEndButNotFallSilent) {
  send("one");
  EXPECT_DEATH(sender.wire.listener->on_failure(1, "reset"), "lost rank 1 on host .+: reset");
  sender.channel.begin_closing();
  sender.wire.listener->on_failure(1, "reset");
  for (int check = 1; check < NetworkChannel::checks_per_timeout; ++check) {
    sender.channel.check_liveness();
  }
  EXPECT_DEATH(sender.channel.check_liveness(), "lost rank 1 on host .+: no answer within 60");
}

}  // namespace
}  // namespace transom::transport
