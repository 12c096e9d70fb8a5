#include "transport/handover.hpp"

#include <fcntl.h>
#include <sys/socket.h>

#include <cerrno>
#include <chrono>
#include <thread>

#include "base/error.hpp"
#include "base/sockets.hpp"

namespace transom::transport {
namespace {

constexpr std::chrono::milliseconds head_start_of_giver{300};

/// The giver has probably failed, and the first error to reach the launcher ends the job.
[[noreturn]] void fail_after_giver(std::string_view action) {
  const int cause = errno;
  std::this_thread::sleep_for(head_start_of_giver);
  errno = cause;
  fail_system(action);
}

std::string_view socket_of(const Handover::Invitation &invitation) {
  return {invitation.socket.data(), invitation.socket.size()};
}

}  // namespace

Handover::Handover() {
  auto &[socket, secret] = invitation_;
  text("transom-", random_digits(socket.size())).copy(socket.data(), socket.size());
  random_digits(secret.size()).copy(secret.data(), secret.size());
  listener_ = listen_at(socket_of(invitation_), SOCK_SEQPACKET);
}

void Handover::give(std::span<const int> descriptors, int takers) const {
  while (takers > 0) {
    const FileDescriptor connection(
        TEMP_FAILURE_RETRY(accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC)));
    if (!connection) fail_system("accept a rank of this host");
    if (!is_same_user(connection)) continue;
    decltype(Invitation::secret) secret{};
    TEMP_FAILURE_RETRY(recv(connection.get(), secret.data(), secret.size(), 0));
    if (secret != invitation_.secret) continue;
    if (!send_with_descriptors(connection.get(), "+", descriptors)) {
      fail_system("share memory with a rank");
    }
    --takers;
  }
}

FileDescriptor Handover::ask(const Invitation &invitation, bool may_wait) {
  FileDescriptor connection =
      connect_to(socket_of(invitation), SOCK_SEQPACKET | (may_wait ? 0 : SOCK_NONBLOCK));
  if (!connection && errno == EAGAIN) {
    fail(ErrorClass::other,
         "more ranks of this host want to connect than net.core.somaxconn allows");
  }
  if (!connection) {
    fail_after_giver(
        "reach the first rank of this host, which must be in the same network namespace");
  }
  if (!is_same_user(connection)) {
    fail(ErrorClass::other, "the first rank of this host runs as another user");
  }
  if (!may_wait) fcntl(connection.get(), F_SETFL, 0);
  const auto &secret = invitation.secret;
  if (TEMP_FAILURE_RETRY(send(connection.get(), secret.data(), secret.size(), MSG_NOSIGNAL)) < 0) {
    fail_after_giver("ask for the job's shared memory");
  }
  return connection;
}

std::vector<FileDescriptor> Handover::take(const FileDescriptor &connection, std::size_t count) {
  std::vector<FileDescriptor> descriptors;
  std::array<char, 1> byte{};
  const ssize_t length = receive_with_descriptors(connection.get(), byte, descriptors, 0);
  if (descriptors.size() == count) return descriptors;
  if (length >= 0) errno = length > 0 ? EMFILE : ECONNRESET;
  fail_after_giver("receive the job's shared memory");
}

}  // namespace transom::transport
