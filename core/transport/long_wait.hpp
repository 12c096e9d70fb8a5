#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/waiting.hpp"
#include "transport/departures.hpp"
#include "transport/engine.hpp"

namespace transom::transport {

/// Explains a wait whose sleeps add up: it tells the launcher what the wait is for, and ends the
/// job if a rank that it needs has called MPI_Finalize.
class LongWait {
 public:
  LongWait(FunctionRef<std::string()> subject, NeededRanks needed)
      : subject_(subject), needed_(needed) {}
  ~LongWait();
  LongWait(const LongWait &) = delete;
  LongWait &operator=(const LongWait &) = delete;

  /// Before each sleep. Returns how long that may last.
  Nanoseconds review();
  std::optional<int> find_departed() const NEEDS_ENGINE_LOCK;
  [[noreturn]] void end_job(int departed) const;

 private:
  FunctionRef<std::string()> subject_;
  NeededRanks needed_;
  Clock::time_point began_at_;
  Clock::time_point reported_at_;
  bool has_reported_ = false;
  bool has_asked_ = false;
  std::vector<std::pair<int, Departures::Question>> questions_;
};

}  // namespace transom::transport
