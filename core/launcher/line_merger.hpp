#pragma once

#include <deque>
#include <string>
#include <utility>
#include <vector>

#include "launcher/console.hpp"

namespace transom::launcher {

/// Merges streams of bytes into one, and keeps their lines whole. It does no input or output.
///
/// An unfinished line that pauses, such as a prompt, or that grows very long, is shown as it is.
/// The other streams then wait for its end, but only for a while, since it may depend on them.
class LineMerger {
 public:
  static constexpr std::size_t most_held = 256 << 10;
  static constexpr std::chrono::milliseconds pause_of_a_prompt{100};

  explicit LineMerger(std::chrono::milliseconds patience) : patience_(patience) {}

  /// Returns the number of the new stream. Each of its lines will start with the label. The
  /// number may be that of a stream which has ended.
  int add_stream(std::string label);
  void receive(int stream, std::string_view bytes, Time time);
  void end(int stream) {
    if (!std::exchange(streams_[stream].has_ended, true)) ended_.push_back(stream);
  }
  bool is_full(int stream) const { return streams_[stream].held.size() >= most_held; }

  /// What may be written now.
  std::string take(Time time);
  /// When take() may have more without new input.
  std::optional<Time> next_deadline() const;
  /// Whether the output so far ends in the middle of a line.
  bool is_mid_line() const { return mid_line_.has_value(); }

 private:
  struct Stream {
    std::string label;
    std::string held;
    Time held_since;
    Time last_input;
    bool has_ended = false;
  };

  bool is_blocked(int stream) const;
  void emit(int stream, std::size_t length, std::string &out);

  std::chrono::milliseconds patience_;
  std::vector<Stream> streams_;
  /// The streams that hold bytes, oldest first.
  std::deque<int> queue_;
  std::deque<int> ended_;
  /// The stream whose unfinished line ends the output.
  std::optional<int> mid_line_;
  Time mid_line_since_;
};

}  // namespace transom::launcher
