#include "launcher/words.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "bootstrap/pmi_message.hpp"
#include "launcher/options.hpp"

namespace transom::launcher {
namespace {

/// The bytes of the first character, or 0 if it is not fit to print.
std::size_t printable_length(std::string_view rest) {
  const auto byte = [&](std::size_t at) { return static_cast<unsigned char>(rest[at]); };
  if (byte(0) < 0x80) return byte(0) >= ' ' && byte(0) != 0x7f ? 1 : 0;
  if (byte(0) < 0xc2 || byte(0) > 0xf4) return 0;
  const std::size_t length = byte(0) < 0xe0 ? 2 : byte(0) < 0xf0 ? 3 : 4;
  if (rest.size() < length) return 0;
  for (std::size_t at = 1; at < length; ++at) {
    if ((byte(at) & 0xc0) != 0x80) return 0;
  }
  const bool is_c1_control = byte(0) == 0xc2 && byte(1) < 0xa0;
  return is_c1_control ? 0 : length;
}

}  // namespace

int parse_count(std::string_view what, std::string_view value) {
  const auto count = bootstrap::parse_integer(normalised(value));
  if (!count || *count < 1 || *count > most_ranks) {
    fail(ErrorClass::argument, what, " needs a whole number from 1 to ", most_ranks, ", not '",
         value, "'");
  }
  return *count;
}

std::string printable(std::string_view name) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string out;
  while (!name.empty()) {
    const std::size_t length = printable_length(name);
    const auto code = static_cast<unsigned char>(name.front());
    if (length == 0) out += {'\\', 'x', digits[code / 16], digits[code % 16]};
    out += name.substr(0, length);
    name.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return out;
}

}  // namespace transom::launcher
