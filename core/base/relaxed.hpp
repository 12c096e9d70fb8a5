#pragma once

#include <atomic>

namespace transom {

/// An atomic whose accesses order nothing. The program's own synchronisation orders its calls;
/// this only keeps a look from another thread well defined.
template <class Value>
class Relaxed {
 public:
  Relaxed() = default;
  operator Value() const { return value_.load(std::memory_order_relaxed); }
  void operator=(Value value) { value_.store(value, std::memory_order_relaxed); }

 private:
  std::atomic<Value> value_{};
};

}  // namespace transom
