#pragma once

#include <atomic>
#include <optional>

#include "io/open_window.hpp"

namespace transom::io {

/// A position that all ranks of a file share: a word in rank 0's window.
class SharedPointer {
 public:
  /// Collective.
  SharedPointer(comm::Communicator &communicator, const std::string &file);

  /// Returns the position before.
  std::int64_t advance(std::int64_t bytes);
  std::int64_t get() { return advance(0); }
  void set(std::int64_t position);

  /// A new view starts at zero. Two words take turns, so that this costs no barrier of its own: all
  /// ranks call prepare_reset(), then synchronise, then call reset().
  void prepare_reset();
  void reset() { word_ ^= 1; }

  /// Null if the file has one rank.
  OpenWindow *window() { return window_ ? &*window_ : nullptr; }

 private:
  void store(int word, std::int64_t position);

  std::optional<OpenWindow> window_;
  std::atomic<std::int64_t> own_words_[2]{};
  int word_ = 0;
  bool is_owner_;
};

}  // namespace transom::io
