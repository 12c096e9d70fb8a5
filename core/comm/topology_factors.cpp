#include <algorithm>
#include <climits>
#include <cstdint>

#include "comm/topology.hpp"

namespace transom::comm {
namespace {

// An int has fewer prime factors than this, so any further factors are 1.
constexpr int most_factors = 32;

/// Stops growing once it has passed every int.
std::int64_t power(std::int64_t base, int exponent) {
  std::int64_t result = 1;
  for (; exponent > 0 && result <= INT_MAX; --exponent) result *= base;
  return result;
}

/// Finds the least spread from largest to smallest factor. A tie goes to the larger small factors.
class Search {
 public:
  Search(int number, int count) : trial_(count) {
    for (int divisor = 1; divisor <= number / divisor; ++divisor) {
      if (number % divisor != 0) continue;
      divisors_.push_back(divisor);
      if (divisor != number / divisor) divisors_.push_back(number / divisor);
    }
    std::sort(divisors_.begin(), divisors_.end());
    fill(0, number);
  }

  const std::vector<int> &best() const { return best_; }

 private:
  void fill(int position, int rest) {
    const int open = static_cast<int>(trial_.size()) - position;
    if (open == 0) {
      const int spread = trial_.front() - trial_.back();
      if (spread < spread_ || std::lexicographical_compare(best_.rbegin(), best_.rend(),
                                                           trial_.rbegin(), trial_.rend())) {
        best_ = trial_;
        spread_ = spread;
      }
      return;
    }
    const int largest = position > 0 ? std::min(trial_[position - 1], rest) : rest;
    for (const int factor : divisors_) {
      if (factor > largest) return;
      if (rest % factor != 0 || power(factor, open) < rest) continue;
      trial_[position] = factor;
      // To match the best, this factor and all that follow must be at least so large.
      const std::int64_t least = std::max<std::int64_t>(trial_.front() - spread_, 1);
      if (power(least, open - 1) > rest / factor) return;
      if (factor >= least) fill(position + 1, rest / factor);
    }
  }

  std::vector<int> divisors_;
  std::vector<int> trial_;
  std::vector<int> best_;
  std::int64_t spread_ = INT_MAX;
};

}  // namespace

std::vector<int> balanced_factors(int number, int count) {
  if (count == 0) return {};
  std::vector<int> factors = Search(number, std::min(count, most_factors)).best();
  factors.resize(count, 1);
  return factors;
}

}  // namespace transom::comm
