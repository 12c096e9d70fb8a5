#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <unordered_map>
#include <vector>

#include "tools/checker/analysis/shape.hpp"

namespace transom::checker {

/// Gathers many small accesses, in any order. While they rise it lists their runs, and after that
/// it has a bit for each byte of the pages in use.
class ByteSet {
 public:
  bool is_empty() const { return last_.length() == 0 && !pages_; }

  [[gnu::always_inline]] void add(Run run) {
    if (run.first <= last_.end && last_.first <= run.end) {
      last_ = {std::min(last_.first, run.first), std::max(last_.end, run.end)};
    } else {
      if (last_.length() != 0) spill();
      last_ = run;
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
  void spill();
  void set_bits(Run run);
  void turn_to_bits();

  /// The latest run is kept apart while it grows.
  Run last_;
  std::vector<Run> rising_;
  std::unique_ptr<Pages> pages_;
};

}  // namespace transom::checker
