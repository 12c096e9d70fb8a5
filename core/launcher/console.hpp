#pragma once

#include <chrono>
#include <optional>
#include <string_view>

namespace transom::launcher {

using Time = std::chrono::steady_clock::time_point;
inline Time now() { return std::chrono::steady_clock::now(); }

/// The timeout that makes poll() return at the deadline.
int milliseconds_until(std::optional<Time> deadline);

/// False, with errno set, if the descriptor refuses the bytes.
bool write_all(int descriptor, std::string_view bytes);

/// Prints a message of mpiexec's own on stderr, followed by any lines of details.
void say(std::string_view message, std::string_view details = {});

}  // namespace transom::launcher
