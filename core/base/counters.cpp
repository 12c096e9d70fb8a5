#include "base/counters.hpp"

#include <array>

namespace transom::counters {

constinit Counter errors("transom_errors", "Calls that raised an error.");
constinit Counter sleeps("transom_sleeps", "Times that a waiting thread went to sleep.");
constinit Counter wakeups("transom_wakeups", "Times that this process woke sleeping threads.");

std::span<Counter *const> all() {
  static constexpr std::array table{&errors, &sleeps, &wakeups};
  return table;
}

}  // namespace transom::counters
