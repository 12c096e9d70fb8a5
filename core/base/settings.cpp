#include "base/settings.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdlib>

#include "base/error.hpp"

namespace transom {

Setting::Setting(const char *name, std::int64_t initial, std::int64_t least, std::int64_t most,
                 const char *description)
    : name_(name), description_(description), value_(initial), least_(least), most_(most) {}

Setting::Setting(const char *name, std::initializer_list<std::string_view> words,
                 const char *description)
    : name_(name), description_(description), words_(words) {}

std::string Setting::spelling() const {
  return words_.empty() ? text(value_) : text(words_[value_]);
}

void Setting::assign(std::string_view spelling) {
  const std::string word = normalised(spelling);
  if (words_.empty()) {
    std::int64_t number = 0;
    const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), number);
    if (error != std::errc{} || *end != '\0' || number < least_ || number > most_) {
      fail(ErrorClass::argument, name_, " is '", spelling, "', but must be a whole number from ",
           least_, " to ", most_);
    }
    value_ = number;
    return;
  }
  const auto found = std::find(words_.begin(), words_.end(), word);
  if (found == words_.end()) {
    std::string choices;
    for (const auto choice : words_) choices += text(choices.empty() ? "" : ", ", choice);
    fail(ErrorClass::argument, name_, " is '", spelling, "', but must be one of: ", choices);
  }
  value_ = found - words_.begin();
}

void Setting::override_with(std::int64_t value) {
  const bool is_word = value >= 0 && value < std::ssize(words_);
  assign(is_word ? text(words_[value]) : text(value));
  is_overridden_ = true;
}

namespace settings {

Setting adoption("TRANSOM_ADOPTION", {"auto", "off", "always"},
                 "When the program's own window memory is made mappable: once traffic pays for "
                 "it, never, or as soon as it is exposed.");
Setting connect_timeout("TRANSOM_CONNECT_TIMEOUT", 180, 0, 1'000'000,
                        "Seconds that MPI_Comm_connect waits to be accepted. Zero means no limit.");
Setting ports("TRANSOM_PORTS", {"auto", "network"},
              "Whether other machines can reach a port: only if the job has processes on one, or "
              "always.");
Setting network_timeout(
    "TRANSOM_NETWORK_TIMEOUT", 60, 0, 1'000'000,
    "Seconds after which a silent rank on another host ends the job. Zero means never.");
Setting raw_system_calls("TRANSOM_RAW_SYSTEM_CALLS", {"possible", "never"},
                         "Whether the program might unmap, move or discard window memory without "
                         "the C library. If it never does, adoption needs no userfaultfd.");
Setting rdma("TRANSOM_RDMA", {"auto", "off", "always"},
             "When transfers between hosts use RDMA: where that is quicker, never, or even with no "
             "adapter.");
Setting rdma_bytes("TRANSOM_RDMA_BYTES", 1, 1, std::int64_t{1} << 30,
                   "The shortest transfer that uses RDMA.");
Setting rdma_flush("TRANSOM_RDMA_FLUSH", {"memory", "adapter"},
                   "Where the data must be when a flush of RDMA ends. With adapter, the target "
                   "may briefly still read the old data.");
Setting spin_microseconds("TRANSOM_SPIN_MICROSECONDS", 2000, 0, 60'000'000,
                          "How long a waiting call polls before it sleeps.");
Setting trace_events("TRANSOM_TRACE_EVENTS", 100'000, 0, 100'000'000,
                     "How many calls each rank keeps for mpiexec --trace.");
Setting eager_bytes("TRANSOM_EAGER_BYTES", 64 << 10, 0, 64 << 20,
                    "The longest message that is sent without waiting for its receive.");
Setting unexpected_bytes("TRANSOM_UNEXPECTED_BYTES", 256 << 20, 0, std::int64_t{1} << 40,
                         "How much memory a rank spends on messages that came before their "
                         "receives. Past it, senders wait for each receive.");

std::span<Setting *const> all() {
  static const std::array table{&adoption,     &network_timeout,   &rdma,        &rdma_bytes,
                                &rdma_flush,   &spin_microseconds, &eager_bytes, &unexpected_bytes,
                                &trace_events, &connect_timeout,   &ports,       &raw_system_calls};
  return table;
}

void read_environment() {
  for (Setting *setting : all()) {
    if (setting->is_overridden()) continue;
    const char *value = std::getenv(setting->name());
    if (value != nullptr && !normalised(value).empty()) setting->assign(value);
  }
}

}  // namespace settings
}  // namespace transom
