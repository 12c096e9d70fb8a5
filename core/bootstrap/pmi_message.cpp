#include "bootstrap/pmi_message.hpp"

#include <algorithm>
#include <charconv>

#include "base/error.hpp"

namespace transom::bootstrap {
namespace {

constexpr std::size_t longest_quotation = 80;

void check_length(std::size_t length) {
  if (length > longest_pmi_line) {
    fail(ErrorClass::other, "a PMI message is longer than ", longest_pmi_line, " bytes");
  }
}

bool is_plain(char byte) {
  return (byte >= '0' && byte <= '9') || (byte >= 'a' && byte <= 'z') ||
         (byte >= 'A' && byte <= 'Z') || byte == '-' || byte == '_' || byte == '.';
}

}  // namespace

PmiMessage::PmiMessage(std::string_view line) {
  check_length(line.size());
  for (std::string_view rest = line; !rest.empty();) {
    const std::string_view word = rest.substr(0, rest.find_first_of(" \t\r\n"));
    rest.remove_prefix(std::min(word.size() + 1, rest.size()));
    // Words without a name are the tail of a server's "msg=some explanation".
    if (const auto equals = word.find('='); equals != std::string_view::npos) {
      fields_.emplace_back(word.substr(0, equals), word.substr(equals + 1));
    }
  }
  if (!find("cmd")) {
    fail(ErrorClass::other, "the PMI message '", line.substr(0, longest_quotation),
         "' has no command");
  }
}

std::optional<std::string_view> PmiMessage::find(std::string_view name) const {
  for (const auto &[key, value] : fields_) {
    if (key == name) return value;
  }
  return std::nullopt;
}

std::string_view PmiMessage::field(std::string_view name) const {
  const auto value = find(name);
  if (!value) {
    fail(ErrorClass::other, "the PMI message '", find("cmd").value_or(""), "' has no ", name);
  }
  return *value;
}

int PmiMessage::integer(std::string_view name) const {
  const auto number = parse_integer(field(name));
  if (!number) {
    fail(ErrorClass::other, "the ", name, " of the PMI message '", command(), "' is '", field(name),
         "', not a number");
  }
  return *number;
}

std::optional<std::string> take_line(std::string &input) {
  const auto end = input.find('\n');
  check_length(std::min(end, input.size()));
  if (end == std::string::npos) return std::nullopt;
  std::string line = input.substr(0, end);
  input.erase(0, end + 1);
  return line;
}

std::string encode_value(std::string_view bytes) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string encoded;
  for (const char byte : bytes) {
    const auto code = static_cast<unsigned char>(byte);
    if (is_plain(byte)) {
      encoded += byte;
    } else {
      encoded += {'%', digits[code / 16], digits[code % 16]};
    }
  }
  return encoded;
}

std::string decode_value(std::string_view encoded) {
  std::string bytes;
  for (std::size_t at = 0; at < encoded.size(); ++at) {
    if (encoded[at] != '%') {
      bytes += encoded[at];
      continue;
    }
    const std::string_view digits = encoded.substr(at + 1, 2);
    unsigned code = 0;
    const char *end = std::from_chars(digits.data(), digits.data() + digits.size(), code, 16).ptr;
    if (end - digits.data() != 2) {
      fail(ErrorClass::other, "a PMI value has a broken escape at byte ", at);
    }
    bytes += static_cast<char>(code);
    at += 2;
  }
  return bytes;
}

std::optional<int> parse_integer(std::string_view digits) {
  int number = 0;
  const char *last = digits.data() + digits.size();
  const auto [end, error] = std::from_chars(digits.data(), last, number);
  if (error != std::errc{} || end != last) return std::nullopt;
  return number;
}

}  // namespace transom::bootstrap
