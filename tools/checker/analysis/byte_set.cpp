#include "tools/checker/analysis/byte_set.hpp"

#include <algorithm>
#include <bit>
#include <vector>

namespace transom::checker {

[[gnu::noinline]] ByteSet::Page &ByteSet::find_page(std::uint64_t number) {
  if (!pages_) pages_ = std::make_unique<Pages>();
  Page &page = pages_->all[number];
  pages_->recent[number % pages_->recent.size()] = {number, &page};
  return page;
}

template <class Visit>
[[gnu::always_inline]] inline void ByteSet::for_each_word(Run run, Visit visit) {
  do {
    const std::uint64_t number = run.first / page_bytes;
    const Pages::Recent *recent =
        pages_ ? &pages_->recent[number % pages_->recent.size()] : nullptr;
    Page &page = recent != nullptr && recent->number == number ? *recent->page : find_page(number);
    const std::uint64_t shift = run.first % word_bytes;
    const std::uint64_t bits = std::min(run.length(), word_bytes - shift);
    visit(page[run.first % page_bytes / word_bytes], UINT64_MAX >> (word_bytes - bits) << shift);
    run.first += bits;
  } while (run.first < run.end);
}

void ByteSet::set_bits(Run run) {
  for_each_word(run, [](std::uint64_t &word, std::uint64_t mask) { word |= mask; });
}

void ByteSet::turn_to_bits() {
  for (const Run run : std::exchange(rising_, {})) set_bits(run);
}

void ByteSet::leave_pattern() {
  if (expected_ == nullptr) return;
  for (const Run *run = pattern_->runs.data(); run != expected_; ++run)
    rising_.push_back({origin_ + run->first, origin_ + run->end});
  expected_ = pattern_end_ = nullptr;
}

[[gnu::noinline]] void ByteSet::begin_run(std::uint64_t first, std::uint64_t end) {
  if (last_.length() != 0) spill();
  last_ = {first, end};
}

void ByteSet::spill() {
  if (pattern_ && expected_ == nullptr && rising_.empty() && !pages_) {
    origin_ = last_.first;
    expected_ = pattern_->runs.data();
    pattern_end_ = expected_ + pattern_->runs.size();
  }
  if (try_to_follow_pattern()) return;
  leave_pattern();
  if (!pages_ && (rising_.empty() || rising_.back().end < last_.first))
    return rising_.push_back(last_);
  if (!rising_.empty()) turn_to_bits();
  set_bits(last_);
}

bool ByteSet::overlaps(Run run) {
  leave_pattern();
  if (!rising_.empty() && run.first < rising_.back().end) turn_to_bits();
  bool is_found = last_.overlaps(run);
  if (pages_) {
    for_each_word(run,
                  [&](std::uint64_t word, std::uint64_t mask) { is_found |= (word & mask) != 0; });
  }
  return is_found;
}

Shape ByteSet::take() {
  if (!pages_ && rising_.empty() && expected_ == nullptr) return {std::exchange(last_, {}), {}};
  spill();
  if (expected_ != nullptr && expected_ == pattern_end_) {
    expected_ = pattern_end_ = nullptr;
    return {{origin_, std::exchange(last_, {}).end}, pattern_};
  }
  leave_pattern();
  if (!pages_) {
    constexpr std::size_t longest_pattern = 1 << 14;
    Shape shape = Shape::of_runs(std::exchange(*this, {}).rising_);
    if (shape.layout && shape.layout->runs.size() <= longest_pattern) pattern_ = shape.layout;
    return shape;
  }
  std::vector<std::pair<std::uint64_t, const Page *>> in_order;
  in_order.reserve(pages_->all.size());
  for (const auto &[number, page] : pages_->all) in_order.emplace_back(number, &page);
  std::ranges::sort(in_order);

  std::vector<Run> runs;
  for (const auto &[number, page] : in_order) {
    std::uint64_t address = number * page_bytes;
    for (std::uint64_t word : *page) {
      while (word != 0) {
        const int start = std::countr_zero(word);
        const Run run{address + start, address + start + std::countr_one(word >> start)};
        if (!runs.empty() && runs.back().end == run.first) {
          runs.back().end = run.end;
        } else {
          runs.push_back(run);
        }
        // The carry clears the lowest run of ones.
        word &= word + (std::uint64_t{1} << start);
      }
      address += word_bytes;
    }
  }
  *this = {};
  return Shape::of_runs(std::move(runs));
}

}  // namespace transom::checker
