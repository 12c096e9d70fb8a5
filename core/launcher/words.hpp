#pragma once

#include <string>
#include <string_view>

#include "base/text.hpp"

namespace transom::launcher {

/// A number from 1 to most_ranks. The failure says that it was given for `what`.
int parse_count(std::string_view what, std::string_view value);

/// Escapes control characters and broken UTF-8, so that a name cannot forge a line of a report or
/// steer a terminal.
std::string printable(std::string_view name);

}  // namespace transom::launcher
