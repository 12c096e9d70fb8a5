#pragma once

#include <atomic>
#include <cstdint>
#include <span>

namespace transom {

/// How often something has happened in this process. MPI_T shows it as a performance variable.
/// Adding is an atomic operation on a shared line, so it belongs on slow paths only.
class Counter {
 public:
  constexpr Counter(const char *name, const char *description)
      : name_(name), description_(description) {}

  const char *name() const { return name_; }
  const char *description() const { return description_; }
  std::uint64_t value() const { return value_.load(std::memory_order_relaxed); }
  void add(std::uint64_t amount = 1) { value_.fetch_add(amount, std::memory_order_relaxed); }

 private:
  const char *name_;
  const char *description_;
  std::atomic<std::uint64_t> value_{0};
};

namespace counters {

extern Counter errors;
extern Counter windows;
extern Counter network_messages;
extern Counter rdma_transfers;
extern Counter registrations;
extern Counter adopted_bytes;
extern Counter sleeps;
extern Counter wakeups;
extern Counter paused_senders;
extern Counter closed_stripes;
extern Counter single_copies;

std::span<Counter *const> all();

}  // namespace counters
}  // namespace transom
