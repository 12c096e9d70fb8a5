#pragma once

#include <string>
#include <string_view>

namespace transom::profiler {

/// Any bytes as a JSON string that is also inert within an HTML script element. What is not UTF-8
/// becomes U+FFFD.
std::string json_string(std::string_view bytes);

/// Adds an item to the text of an array or object that is still open.
void add_item(std::string &list, std::string_view item);

}  // namespace transom::profiler
