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

/// Tries factorisations in lexicographic order, for the least spread. Of two with one spread, that
/// with the larger factors at both ends has the more even ratio.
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
      best_ = trial_;
      spread_ = trial_.front() - trial_.back();
      return;
    }
    const int largest = position > 0 ? std::min(trial_[position - 1], rest) : rest;
    for (const int factor : divisors_) {
      if (factor > largest) return;
      if (rest % factor != 0 || power(factor, open) < rest) continue;
      trial_[position] = factor;
      // To beat the best, this factor and all that follow must be at least so large.
      const bool loses_ties = !best_.empty() && best_.front() == trial_.front();
      const auto least = std::max<std::int64_t>(trial_.front() - spread_ + (loses_ties ? 1 : 0), 1);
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
