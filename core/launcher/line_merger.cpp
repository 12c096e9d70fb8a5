#include "launcher/line_merger.hpp"

#include <algorithm>

namespace transom::launcher {

int LineMerger::add_stream(std::string label) {
  const auto spent = std::ranges::find_if(
      ended_, [&](int stream) { return streams_[stream].held.empty() && mid_line_ != stream; });
  int stream = static_cast<int>(streams_.size());
  if (spent != ended_.end()) {
    stream = *spent;
    ended_.erase(spent);
    streams_[stream] = {};
  } else {
    streams_.emplace_back();
  }
  streams_[stream].label = std::move(label);
  return stream;
}

void LineMerger::receive(int stream, std::string_view bytes, Time time) {
  if (bytes.empty()) return;
  Stream &source = streams_[stream];
  if (source.held.empty()) {
    source.held_since = time;
    queue_.push_back(stream);
  }
  source.held += bytes;
  source.last_input = time;
}

bool LineMerger::is_blocked(int stream) const {
  return mid_line_ && *mid_line_ != stream && !streams_[*mid_line_].has_ended;
}

void LineMerger::emit(int stream, std::size_t length, std::string &out) {
  Stream &source = streams_[stream];
  for (auto rest = std::string_view(source.held).substr(0, length); !rest.empty();) {
    if (mid_line_ != stream) {
      if (mid_line_) out += '\n';
      out += source.label;
      mid_line_since_ = source.last_input;
    }
    const std::string_view line = rest.substr(0, std::min(rest.find('\n'), rest.size() - 1) + 1);
    out += line;
    rest.remove_prefix(line.size());
    mid_line_ = line.ends_with('\n') ? std::nullopt : std::optional(stream);
  }
  source.held.erase(0, length);
}

std::string LineMerger::take(Time time) {
  std::string out;
  if (mid_line_) {
    const std::string &held = streams_[*mid_line_].held;
    emit(*mid_line_, std::min(held.find('\n'), held.size() - 1) + 1, out);
  }
  // Whole lines go first, so that an unfinished one delays as little as it can.
  for (const int stream : queue_) {
    const Stream &source = streams_[stream];
    if (!is_blocked(stream) || time >= std::max(source.held_since, mid_line_since_) + patience_) {
      emit(stream, source.held.rfind('\n') + 1, out);
    }
  }
  for (const int stream : queue_) {
    const Stream &source = streams_[stream];
    const bool is_due =
        source.has_ended || is_full(stream) || time >= source.last_input + pause_of_a_prompt;
    const bool is_stuck =
        is_full(stream) && time >= std::max(source.held_since, mid_line_since_) + patience_;
    if (is_blocked(stream) ? is_stuck : is_due) emit(stream, source.held.size(), out);
  }
  std::erase_if(queue_, [&](int stream) { return streams_[stream].held.empty(); });
  return out;
}

std::optional<Time> LineMerger::next_deadline() const {
  std::optional<Time> earliest;
  for (const int stream : queue_) {
    const Stream &source = streams_[stream];
    Time due = source.last_input + pause_of_a_prompt;
    if (is_blocked(stream)) {
      if (!is_full(stream) && source.held.find('\n') == std::string::npos) continue;
      due = std::max(source.held_since, mid_line_since_) + patience_;
    }
    earliest = std::min(earliest.value_or(due), due);
  }
  return earliest;
}

}  // namespace transom::launcher
