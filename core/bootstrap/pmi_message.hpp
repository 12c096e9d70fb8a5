#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

// The text of the PMI-1 protocol. Nothing here does input or output.
namespace transom::bootstrap {

/// Neither side accepts a longer line.
inline constexpr std::size_t longest_pmi_line = 8192;

/// One line, such as "cmd=get kvsname=job key=address".
class PmiMessage {
 public:
  /// Fails if the line is too long or has no command.
  explicit PmiMessage(std::string_view line);

  std::string_view command() const { return field("cmd"); }
  std::optional<std::string_view> find(std::string_view name) const;
  /// These fail if the field is absent or of the wrong kind.
  std::string_view field(std::string_view name) const;
  int integer(std::string_view name) const;
  bool succeeded() const { return find("rc").value_or("0") == "0"; }

 private:
  std::vector<std::pair<std::string, std::string>> fields_;
};

/// Removes the first whole line from the input, and returns it without its line feed.
std::optional<std::string> take_line(std::string &input);

/// Spells any bytes with characters that every server leaves alone.
std::string encode_value(std::string_view bytes);
std::string decode_value(std::string_view encoded);

/// The whole text as a decimal number.
std::optional<int> parse_integer(std::string_view digits);

}  // namespace transom::bootstrap
