#include "processes/handshake.hpp"

#include <gtest/gtest.h>
#include <sys/socket.h>

#include <numeric>

#include "processes/keyed_hash.hpp"
#include "processes/tcp.hpp"

namespace transom::processes {
namespace {

using Role = Handshake::Role;
using Stage = Handshake::Stage;

constexpr std::string_view secret = "0123456789abcdeffedcba9876543210";

/// The results are those of OpenSSL's SIPHASH, for the key and the message 0, 1, 2 and so on.
TEST(KeyedHash, IsSipHash) {
  const auto hash_of_first = [](std::size_t count) {
    std::string message(count, '\0');
    std::iota(message.begin(), message.end(), '\0');
    return keyed_hash({0x0706050403020100, 0x0f0e0d0c0b0a0908}, message);
  };
  EXPECT_EQ(hash_of_first(0), (Bits128{0xe6a825ba047f81a3, 0x930255c71472f66d}));
  EXPECT_EQ(hash_of_first(7), (Bits128{0x53c1dbd8beebf1a1, 0x3982f01fa64ab8c0}));
  EXPECT_EQ(hash_of_first(8), (Bits128{0x61f55862baa9623b, 0xb49714f364e2830f}));
  EXPECT_EQ(hash_of_first(15), (Bits128{0x11a8b03399e99354, 0xd9c3cf970fec087e}));
  EXPECT_EQ(hash_of_first(63), (Bits128{0x4a83502f77d15051, 0x7cbd3f979a063e50}));
}

void await(pollfd wanted) { ASSERT_EQ(poll(&wanted, 1, 60'000), 1); }

/// A connection on loopback.
struct Line {
  Line() {
    std::string number;
    const FileDescriptor listener = tcp::listen_on("127.0.0.1", number);
    calling = tcp::call("127.0.0.1", number);
    await({listener.get(), POLLIN, 0});
    called = FileDescriptor(accept(listener.get(), nullptr, nullptr));
  }

  FileDescriptor calling;
  FileDescriptor called;
};

Stage step(Handshake &end, std::string_view known = secret) {
  await(end.awaited());
  end.advance(known);
  return end.stage();
}

std::string hear(const FileDescriptor &connection, int flags = 0) {
  await({connection.get(), POLLIN, 0});
  std::string bytes(1000, '\0');
  bytes.resize(std::max<ssize_t>(recv(connection.get(), bytes.data(), bytes.size(), flags), 0));
  return bytes;
}

void say(const FileDescriptor &connection, std::string_view bytes) {
  ASSERT_EQ(send(connection.get(), bytes.data(), bytes.size(), 0), std::ssize(bytes));
}

TEST(Handshake, ProvesBothEndsAndTellsNoPartOfTheSecret) {
  Line line;
  Handshake caller(Role::caller, std::move(line.calling), true);
  Handshake port(Role::port, std::move(line.called), true);
  ASSERT_EQ(step(caller), Stage::awaiting_proof);
  std::string said = hear(port.connection(), MSG_PEEK);
  ASSERT_EQ(step(port), Stage::awaiting_proof);
  said += hear(caller.connection(), MSG_PEEK);
  ASSERT_EQ(step(caller), Stage::proven);
  const FileDescriptor bridge = caller.conclude(secret);
  said += hear(port.connection(), MSG_PEEK);
  ASSERT_EQ(step(port), Stage::proven);
  EXPECT_TRUE(port.conclude(secret));
  EXPECT_EQ(hear(bridge), "+");
  for (std::size_t at = 0; at + 12 <= secret.size(); ++at) {
    EXPECT_EQ(said.find(secret.substr(at, 12)), std::string::npos);
  }
}

TEST(Handshake, EveryDigitOfTheSecretCounts) {
  for (std::size_t at = 0; at < secret.size(); ++at) {
    std::string mistyped(secret);
    mistyped[at] = secret[at] == '1' ? '2' : '1';
    Line line;
    Handshake caller(Role::caller, std::move(line.calling), true);
    Handshake port(Role::port, std::move(line.called), true);
    step(caller, mistyped);
    step(port);
    EXPECT_EQ(step(caller, mistyped), Stage::failed);
  }
}

TEST(Handshake, ThePortsOwnProofAdmitsNobody) {
  Line line;
  Handshake port(Role::port, std::move(line.called), true);
  say(line.calling, std::string(32, '0'));
  step(port);
  say(line.calling, hear(line.calling).substr(32));
  EXPECT_EQ(step(port), Stage::failed);
}

TEST(Handshake, AListenerElsewhereCannotPassTheCallOn) {
  Line to_listener;
  Line to_port;
  Handshake caller(Role::caller, std::move(to_listener.calling), true);
  Handshake port(Role::port, std::move(to_port.called), true);
  step(caller);
  say(to_port.calling, hear(to_listener.called));
  step(port);
  say(to_listener.called, hear(to_port.calling));
  EXPECT_EQ(step(caller), Stage::failed);
}

}  // namespace
}  // namespace transom::processes
