#pragma once

#include <algorithm>
#include <string_view>

namespace transom::shim {

/// Copies as much as fits with a terminator in `capacity` characters, which is at least one, and
/// returns the length of the copy.
inline int copy_string(std::string_view value, char *buffer, std::size_t capacity) {
  const std::size_t length = value.copy(buffer, std::min(value.size(), capacity - 1));
  buffer[length] = '\0';
  return static_cast<int>(length);
}

/// For calls whose `*length` is the buffer's capacity on entry, which may be zero, and the space
/// that the whole string needs on return.
inline void offer_string(std::string_view value, char *buffer, int *length) {
  if (buffer != nullptr && *length > 0) copy_string(value, buffer, *length);
  *length = static_cast<int>(value.size()) + 1;
}

}  // namespace transom::shim
