#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <unordered_map>
#include <vector>

#include "tools/checker/analysis/shape.hpp"

namespace transom::checker {

/// Gathers many small accesses, in any order. While they rise it lists their runs, and after that
/// it has a bit for each byte of the pages in use. A loop tends to repeat the runs that were last
/// taken, so while it does, they are only counted.
class ByteSet {
 public:
  bool is_empty() const { return last_.length() == 0 && !pages_; }

  /// The run must not be empty.
  [[gnu::always_inline]] void add(Run run) {
    if (run.first == last_.end) {
      last_.end = run.end;
    } else if (run.first <= last_.end && last_.first <= run.end) {
      if (run.first < last_.first) last_.first = run.first;
      if (run.end > last_.end) last_.end = run.end;
    } else if (try_to_follow_pattern()) {
      last_ = run;
    } else {
      begin_run(run.first, run.end);
    }
  }

  /// For small runs that seldom follow each other.
  [[gnu::always_inline]] void add_scattered(Run run) {
    const std::uint64_t number = run.first / page_bytes;
    const std::uint64_t shift = run.first % word_bytes;
    if (!pages_ || shift + run.length() > word_bytes) return add(run);
    const Pages::Recent &recent = pages_->recent[number % pages_->recent.size()];
    Page &page = recent.number == number ? *recent.page : find_page(number);
    page[run.first % page_bytes / word_bytes] |= UINT64_MAX >> (word_bytes - run.length()) << shift;
  }

  bool overlaps(Run run);
  /// Leaves the set empty.
  Shape take();

 private:
  static constexpr std::uint64_t word_bytes = 64;
  static constexpr std::uint64_t page_bytes = 8192;
  using Page = std::array<std::uint64_t, page_bytes / word_bytes>;

  struct Pages {
    struct Recent {
      std::uint64_t number = UINT64_MAX;
      Page *page = nullptr;
    };
    std::array<Recent, 256> recent;
    std::unordered_map<std::uint64_t, Page> all;
  };

  template <class Visit>
  void for_each_word(Run run, Visit visit);
  Page &find_page(std::uint64_t number);
  [[gnu::always_inline]] bool try_to_follow_pattern() {
    if (expected_ == pattern_end_ || last_.first - origin_ != expected_->first ||
        last_.end - origin_ != expected_->end) {
      return false;
    }
    ++expected_;
    return true;
  }
  void leave_pattern();
  void begin_run(std::uint64_t first, std::uint64_t end);
  void spill();
  void set_bits(Run run);
  void turn_to_bits();

  /// The latest run is kept apart while it grows.
  Run last_;
  std::vector<Run> rising_;
  std::unique_ptr<Pages> pages_;

  /// Only take() counts its owners, so add() needs no lock.
  Shared<const Layout> pattern_;
  /// Unless null, the set has the pattern's runs before this one, moved by `origin_`.
  const Run *expected_ = nullptr;
  const Run *pattern_end_ = nullptr;
  std::uint64_t origin_ = 0;
};

}  // namespace transom::checker
