#pragma once

#include <mutex>

#include "tools/checker/analysis/history.hpp"
#include "tools/checker/courier.hpp"

// Takes in the accesses to this rank's memory. A thread of its own does so while the program
// computes or waits. All here is under a lock of its own, which comes after the checker's.
namespace transom::checker {

/// Carries the batches.
inline Lasting<Courier> batch_courier;

void open_inbox();
void close_inbox();
/// Compares what has arrived. Afterwards, any batch whose sender has its receipt has been compared.
void drain_inbox();
void deliver_own_batch(const Words &batch);

class LockedHistory {
 public:
  LockedHistory();
  History *operator->() const;

 private:
  std::lock_guard<std::mutex> guard_;
};

}  // namespace transom::checker
