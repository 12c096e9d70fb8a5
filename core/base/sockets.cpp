#include "base/sockets.hpp"

#include <sys/random.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <array>
#include <cerrno>
#include <climits>
#include <cstring>

#include "base/error.hpp"

namespace transom {
namespace {

struct Address {
  explicit Address(std::string_view name) {
    socket.sun_family = AF_UNIX;
    name.copy(&socket.sun_path[1], sizeof socket.sun_path - 1);
  }
  const sockaddr *get() const { return reinterpret_cast<const sockaddr *>(&socket); }

  sockaddr_un socket{};
};

FileDescriptor new_socket(int type) {
  FileDescriptor created(socket(AF_UNIX, type | SOCK_CLOEXEC, 0));
  if (!created) fail_system("open a Unix socket");
  return created;
}

struct Parcel {
  iovec data;
  alignas(cmsghdr) std::array<char, CMSG_SPACE(2 * sizeof(int))> control{};
  msghdr message{nullptr, 0, &data, 1, control.data(), control.size(), 0};
};

}  // namespace

std::string random_digits(std::size_t count) {
  std::string digits(count, '\0');
  if (TEMP_FAILURE_RETRY(getrandom(digits.data(), count, 0)) != std::ssize(digits)) {
    fail_system("get random bytes");
  }
  for (char &digit : digits) digit = "0123456789abcdef"[digit & 15];
  return digits;
}

FileDescriptor listen_at(std::string_view name, int type) {
  FileDescriptor listener = new_socket(type);
  if (bind(listener.get(), Address(name).get(), sizeof(sockaddr_un)) != 0 ||
      listen(listener.get(), INT_MAX) != 0) {
    fail_system("listen on a Unix socket");
  }
  return listener;
}

FileDescriptor connect_to(std::string_view name, int type) {
  FileDescriptor connection = new_socket(type);
  if (TEMP_FAILURE_RETRY(connect(connection.get(), Address(name).get(), sizeof(sockaddr_un))) != 0)
    return {};
  return connection;
}

bool is_same_user(const FileDescriptor &connection) {
  ucred peer{};
  socklen_t size = sizeof peer;
  return getsockopt(connection.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
         peer.uid == geteuid();
}

bool send_with_descriptors(int socket, std::string_view bytes, std::span<const int> descriptors) {
  Parcel parcel{{const_cast<char *>(bytes.data()), bytes.size()}};
  cmsghdr *header = CMSG_FIRSTHDR(&parcel.message);
  header->cmsg_level = SOL_SOCKET;
  header->cmsg_type = SCM_RIGHTS;
  header->cmsg_len = CMSG_LEN(descriptors.size_bytes());
  std::memcpy(CMSG_DATA(header), descriptors.data(), descriptors.size_bytes());
  return TEMP_FAILURE_RETRY(sendmsg(socket, &parcel.message, MSG_NOSIGNAL)) == std::ssize(bytes);
}

ssize_t receive_with_descriptors(int socket, std::span<char> buffer,
                                 std::vector<FileDescriptor> &descriptors, int flags) {
  Parcel parcel{{buffer.data(), buffer.size()}};
  const ssize_t length =
      TEMP_FAILURE_RETRY(recvmsg(socket, &parcel.message, flags | MSG_CMSG_CLOEXEC));
  const cmsghdr *header = length > 0 ? CMSG_FIRSTHDR(&parcel.message) : nullptr;
  if (header == nullptr || header->cmsg_type != SCM_RIGHTS) return length;
  for (std::size_t at = 0; CMSG_LEN(at) < header->cmsg_len; at += sizeof(int)) {
    int descriptor = -1;
    std::memcpy(&descriptor, CMSG_DATA(header) + at, sizeof descriptor);
    descriptors.emplace_back(descriptor);
  }
  return length;
}

}  // namespace transom
