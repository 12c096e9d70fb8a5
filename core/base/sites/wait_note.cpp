#include "base/sites/wait_note.hpp"

#include <charconv>

#include "base/sites/call_site.hpp"
#include "base/sites/source_lines.hpp"
#include "base/text.hpp"

namespace transom::sites {
namespace {

/// Follows the time of lapse and the location. The description is last, since a board cuts long
/// notes short.
constexpr char end_of_field = '\0';
constexpr std::size_t longest_location = 300;

std::int64_t milliseconds_from_now(std::chrono::seconds delay) {
  const auto time = std::chrono::steady_clock::now().time_since_epoch() + delay;
  return std::chrono::duration_cast<std::chrono::milliseconds>(time).count();
}

}  // namespace

std::string make_wait_note(std::string_view description, std::chrono::seconds lifetime) {
  const std::string location = location_of(current_compiled_site());
  return text(lifetime.count() > 0 ? milliseconds_from_now(lifetime) : INT64_MAX, end_of_field,
              location.size() <= longest_location ? location : "", end_of_field, description);
}

std::string read_wait_note(std::string_view note) {
  const auto first = note.find(end_of_field);
  const auto second = note.find(end_of_field, first + 1);
  if (second == std::string_view::npos) return text(note);
  std::int64_t lapse = 0;
  std::from_chars(note.data(), note.data() + first, lapse);
  if (lapse < milliseconds_from_now({})) return {};
  return text(note.substr(second + 1), at_location(note.substr(first + 1, second - first - 1)));
}

}  // namespace transom::sites
