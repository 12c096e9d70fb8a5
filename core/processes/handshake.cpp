#include "processes/handshake.hpp"

#include <sys/socket.h>

#include <array>
#include <cerrno>
#include <charconv>

#include "base/records.hpp"
#include "base/sockets.hpp"
#include "base/text.hpp"
#include "processes/keyed_hash.hpp"
#include "processes/tcp.hpp"

namespace transom::processes {
namespace {

constexpr std::size_t challenge_bytes = 32;
constexpr std::size_t proof_bytes = sizeof(Bits128);

/// A mistyped secret is just a wrong one.
Bits128 key_of(std::string_view secret) {
  Bits128 key{};
  const char *middle = secret.data() + secret.size() / 2;
  std::from_chars(secret.data(), middle, key[0], 16);
  std::from_chars(middle, secret.data() + secret.size(), key[1], 16);
  return key;
}

/// Takes as long for any guess.
bool is_right(std::string_view guess, std::string_view proof) {
  int difference = 0;
  for (std::size_t at = 0; at < proof_bytes; ++at) difference |= guess[at] ^ proof[at];
  return difference == 0;
}

}  // namespace

Handshake::Handshake(Role role, FileDescriptor connection, bool is_tcp)
    : role_(role),
      connection_(std::move(connection)),
      is_tcp_(is_tcp),
      stage_(role == Role::caller ? Stage::challenging : Stage::awaiting_challenge),
      own_challenge_(random_digits(challenge_bytes)) {}

pollfd Handshake::awaited() const {
  return {connection_.get(), static_cast<short>(stage_ == Stage::challenging ? POLLOUT : POLLIN),
          0};
}

void Handshake::advance(std::string_view secret) { stage_ = next_stage(secret); }

Handshake::Stage Handshake::next_stage(std::string_view secret) {
  if (stage_ == Stage::challenging) {
    return say(own_challenge_) ? Stage::awaiting_proof : Stage::failed;
  }
  const std::size_t length = challenge_bytes + (stage_ == Stage::awaiting_proof ? proof_bytes : 0);
  if (!read_up_to(length)) return Stage::failed;
  if (received_.size() < length) return stage_;
  if (stage_ == Stage::awaiting_challenge) {
    return say(own_challenge_ + proof_of(role_, secret)) ? Stage::awaiting_proof : Stage::failed;
  }
  const std::string expected = proof_of(role_ == Role::port ? Role::caller : Role::port, secret);
  return is_right(received_.substr(challenge_bytes), expected) ? Stage::proven : Stage::failed;
}

FileDescriptor Handshake::conclude(std::string_view secret) {
  stage_ = Stage::failed;
  if (!say(role_ == Role::port ? "+" : proof_of(role_, secret))) return {};
  return std::move(connection_);
}

bool Handshake::say(std::string_view bytes) const {
  return send(connection_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL) == std::ssize(bytes);
}

bool Handshake::read_up_to(std::size_t length) {
  std::array<char, challenge_bytes + proof_bytes> buffer{};
  const ssize_t count =
      recv(connection_.get(), buffer.data(), length - received_.size(), MSG_DONTWAIT);
  if (count > 0) received_.append(buffer.data(), count);
  return count > 0 || (count < 0 && (errno == EAGAIN || errno == EINTR));
}

std::string Handshake::proof_of(Role role, std::string_view secret) const {
  const bool is_caller = role_ == Role::caller;
  const std::string other_challenge = received_.substr(0, challenge_bytes);
  std::string message = role == Role::caller ? "c" : "p";
  message += is_caller ? own_challenge_ + other_challenge : other_challenge + own_challenge_;
  if (is_tcp_) message += is_caller ? tcp::far_end(connection_) : tcp::near_end(connection_);
  return to_record(keyed_hash(key_of(secret), message));
}

}  // namespace transom::processes
