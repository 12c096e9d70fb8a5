#pragma once

#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace transom {

/// Prints as an address does.
struct Hex {
  std::uint64_t value;
};

void append(std::string &out, std::string_view part);
void append(std::string &out, std::int64_t part);
void append(std::string &out, Hex part);
inline void append(std::string &out, char part) { out += part; }

template <std::integral Integer>
void append(std::string &out, Integer part) {
  append(out, static_cast<std::int64_t>(part));
}

/// Joins strings and integers.
template <class... Parts>
std::string text(const Parts &...parts) {
  std::string out;
  (append(out, parts), ...);
  return out;
}

/// The non-empty pieces between any of the separators.
std::vector<std::string_view> split(std::string_view list, std::string_view separators);

/// FNV-1a, which every build works out alike.
std::uint64_t hash_of(std::string_view bytes);

/// Lower case, without the white space around it.
std::string normalised(std::string_view value);

}  // namespace transom
