#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace transom {

/// A value that the user gives in an environment variable: a number, or one of a few words.
class Setting {
 public:
  Setting(const char *name, std::int64_t initial, std::int64_t least, std::int64_t most,
          const char *description);
  /// The value is the position of the word, and the first word is the default.
  Setting(const char *name, std::initializer_list<std::string_view> words, const char *description);

  const char *name() const { return name_; }
  const char *description() const { return description_; }
  std::int64_t value() const { return value_; }
  std::string spelling() const;
  /// Empty for a number.
  const std::vector<std::string_view> &words() const { return words_; }
  std::int64_t least() const { return least_; }
  std::int64_t most() const { return most_; }

  /// Fails, and names what is allowed, if the text is no value of this setting.
  void assign(std::string_view spelling);
  /// As assign(), for the program's own choice, which the environment then no longer changes.
  void override_with(std::int64_t value);
  bool is_overridden() const { return is_overridden_; }

 private:
  const char *name_;
  const char *description_;
  std::vector<std::string_view> words_;
  std::int64_t value_ = 0;
  std::int64_t least_ = 0;
  std::int64_t most_ = 0;
  bool is_overridden_ = false;
};

namespace settings {

enum class Adoption { automatic, off, always };
enum class Ports { automatic, network };
enum class RawCalls { possible, never };
enum class Rdma { automatic, off, always };
enum class RdmaFlush { memory, adapter };

extern Setting adoption;
extern Setting connect_timeout;
extern Setting network_timeout;
extern Setting ports;
extern Setting raw_system_calls;
extern Setting rdma;
extern Setting rdma_bytes;
extern Setting rdma_flush;
extern Setting spin_microseconds;
extern Setting eager_bytes;
extern Setting unexpected_bytes;
extern Setting trace_events;

std::span<Setting *const> all();
void read_environment();

}  // namespace settings
}  // namespace transom
