#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/file_descriptor.hpp"

// Unix sockets. Their names are abstract, so no file is left behind, and other users can list them.
namespace transom {

/// Hexadecimal digits that nobody can guess.
std::string random_digits(std::size_t count);

/// `type` is as for socket().
FileDescriptor listen_at(std::string_view name, int type);
/// None, with errno set, if nobody listens there.
FileDescriptor connect_to(std::string_view name, int type);
bool is_same_user(const FileDescriptor &connection);

/// At most two descriptors go with one message. False, with errno set, if it was not sent.
bool send_with_descriptors(int socket, std::string_view bytes, std::span<const int> descriptors);
/// As recv(). It appends the descriptors that came, which are too few if ulimit -n is reached.
ssize_t receive_with_descriptors(int socket, std::span<char> buffer,
                                 std::vector<FileDescriptor> &descriptors, int flags);

}  // namespace transom
