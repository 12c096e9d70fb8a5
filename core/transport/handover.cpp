#include "transport/handover.hpp"

#include <sys/random.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <array>
#include <cerrno>
#include <chrono>
#include <cstring>
#include <thread>

#include "base/error.hpp"

namespace transom::transport {
namespace {

// An invitation is the socket's name, which other users can list, and then the secret.
constexpr std::size_t name_bytes = 32;
constexpr std::size_t secret_bytes = 16;
constexpr std::chrono::milliseconds head_start_of_giver{300};

FileDescriptor new_socket() {
  FileDescriptor created(socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0));
  if (!created) fail_system("open a Unix socket");
  return created;
}

sockaddr_un address_in(std::string_view invitation) {
  sockaddr_un address{};
  address.sun_family = AF_UNIX;
  invitation.copy(&address.sun_path[1], name_bytes);
  return address;
}

bool is_same_user(const FileDescriptor &connection) {
  ucred peer{};
  socklen_t size = sizeof peer;
  return getsockopt(connection.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
         peer.uid == geteuid();
}

/// The giver has probably failed, and the first error to reach the launcher ends the job.
[[noreturn]] void fail_after_giver(std::string_view action) {
  const int cause = errno;
  std::this_thread::sleep_for(head_start_of_giver);
  errno = cause;
  fail_system(action);
}

/// A message of one byte that carries one descriptor.
struct Parcel {
  char byte = 0;
  iovec data{&byte, 1};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
  msghdr message{nullptr, 0, &data, 1, control.data(), control.size(), 0};
};

bool send_descriptor(const FileDescriptor &connection, int descriptor) {
  Parcel parcel;
  cmsghdr *header = CMSG_FIRSTHDR(&parcel.message);
  header->cmsg_level = SOL_SOCKET;
  header->cmsg_type = SCM_RIGHTS;
  header->cmsg_len = CMSG_LEN(sizeof descriptor);
  std::memcpy(CMSG_DATA(header), &descriptor, sizeof descriptor);
  return TEMP_FAILURE_RETRY(sendmsg(connection.get(), &parcel.message, MSG_NOSIGNAL)) == 1;
}

}  // namespace

Handover::Handover() : invitation_(name_bytes + secret_bytes, '\0'), listener_(new_socket()) {
  if (getrandom(invitation_.data(), invitation_.size(), 0) < 0) fail_system("get random bytes");
  constexpr std::string_view prefix = "transom-";
  for (std::size_t at = 0; at < name_bytes; ++at) {
    invitation_[at] = at < prefix.size() ? prefix[at] : "0123456789abcdef"[invitation_[at] & 15];
  }
  const sockaddr_un address = address_in(invitation_);
  if (bind(listener_.get(), reinterpret_cast<const sockaddr *>(&address), sizeof address) != 0 ||
      listen(listener_.get(), SOMAXCONN) != 0) {
    fail_system("listen on a Unix socket");
  }
}

void Handover::give(int descriptor, int takers) const {
  while (takers > 0) {
    const FileDescriptor connection(
        TEMP_FAILURE_RETRY(accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC)));
    if (!connection) fail_system("accept a rank of this host");
    if (!is_same_user(connection)) continue;
    std::string secret(secret_bytes, '\0');
    TEMP_FAILURE_RETRY(recv(connection.get(), secret.data(), secret.size(), 0));
    if (secret != invitation_.substr(name_bytes)) continue;
    if (!send_descriptor(connection, descriptor)) fail_system("share memory with a rank");
    --takers;
  }
}

FileDescriptor Handover::take(std::string_view invitation) {
  const FileDescriptor connection = new_socket();
  const sockaddr_un address = address_in(invitation);
  if (TEMP_FAILURE_RETRY(connect(connection.get(), reinterpret_cast<const sockaddr *>(&address),
                                 sizeof address)) != 0) {
    fail_after_giver(
        "reach the first rank of this host, which must be in the same network namespace");
  }
  if (!is_same_user(connection)) {
    fail(ErrorClass::other, "the first rank of this host runs as another user");
  }
  const std::string_view secret = invitation.substr(name_bytes);
  Parcel parcel;
  if (TEMP_FAILURE_RETRY(send(connection.get(), secret.data(), secret.size(), MSG_NOSIGNAL)) < 0 ||
      TEMP_FAILURE_RETRY(recvmsg(connection.get(), &parcel.message, MSG_CMSG_CLOEXEC)) < 0) {
    fail_after_giver("receive the job's shared memory");
  }
  const cmsghdr *header = CMSG_FIRSTHDR(&parcel.message);
  if (header == nullptr) {
    errno = (parcel.message.msg_flags & MSG_CTRUNC) != 0 ? EMFILE : ECONNRESET;
    fail_after_giver("receive the job's shared memory");
  }
  int descriptor = -1;
  std::memcpy(&descriptor, CMSG_DATA(header), sizeof descriptor);
  return FileDescriptor(descriptor);
}

}  // namespace transom::transport
