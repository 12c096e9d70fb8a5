#include "tools/profiler/json.hpp"

#include <array>
#include <bit>

namespace transom::profiler {
namespace {

/// The length of the well-formed UTF-8 sequence of several bytes at the front, or zero.
std::size_t sequence_length(std::string_view bytes) {
  constexpr std::array<char32_t, 5> least_of_length{0, 0, 0x80, 0x800, 0x10000};
  const auto lead = static_cast<unsigned char>(bytes.front());
  const std::size_t length = std::countl_one(lead);
  if (length < 2 || length > 4 || length > bytes.size()) return 0;
  char32_t code = lead & (0x7fU >> length);
  for (const unsigned char byte : bytes.substr(1, length - 1)) {
    if (std::countl_one(byte) != 1) return 0;
    code = code << 6 | (byte & 0x3fU);
  }
  const bool is_surrogate = code >= 0xd800 && code <= 0xdfff;
  return code >= least_of_length.at(length) && code <= 0x10ffff && !is_surrogate ? length : 0;
}

}  // namespace

std::string json_string(std::string_view bytes) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string out = "\"";
  for (std::size_t index = 0; index < bytes.size(); ++index) {
    const auto byte = static_cast<unsigned char>(bytes[index]);
    if (byte < ' ' || byte == '"' || byte == '\\' || byte == '<') {
      out += {'\\', 'u', '0', '0', digits[byte / 16], digits[byte % 16]};
    } else if (byte < 0x80) {
      out += bytes[index];
    } else if (const std::size_t length = sequence_length(bytes.substr(index)); length > 0) {
      out += bytes.substr(index, length);
      index += length - 1;
    } else {
      out += "\\ufffd";
    }
  }
  return out + '"';
}

void add_item(std::string &list, std::string_view item) {
  if (!list.ends_with('[') && !list.ends_with('{')) list += ',';
  list += item;
}

}  // namespace transom::profiler
