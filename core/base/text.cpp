#include "base/text.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>

namespace transom {

void append(std::string &out, std::string_view part) { out += part; }

void append(std::string &out, std::int64_t part) { out += std::to_string(part); }

void append(std::string &out, Hex part) {
  std::array<char, 16> digits{};
  out += "0x";
  out.append(digits.data(), std::to_chars(digits.begin(), digits.end(), part.value, 16).ptr);
}

std::vector<std::string_view> split(std::string_view list, std::string_view separators) {
  std::vector<std::string_view> pieces;
  while (!list.empty()) {
    const std::string_view piece = list.substr(0, list.find_first_of(separators));
    if (!piece.empty()) pieces.push_back(piece);
    list.remove_prefix(std::min(piece.size() + 1, list.size()));
  }
  return pieces;
}

std::uint64_t hash_of(std::string_view bytes) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char byte : bytes) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
  return hash;
}

std::string normalised(std::string_view value) {
  constexpr std::string_view blanks = " \t\r\n";
  const auto first = value.find_first_not_of(blanks);
  if (first == std::string_view::npos) return {};
  std::string out(value.substr(first, value.find_last_not_of(blanks) + 1 - first));
  for (char &letter : out) {
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  }
  return out;
}

}  // namespace transom
