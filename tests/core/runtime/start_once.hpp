#pragma once

#include <mutex>

#include "runtime/runtime.hpp"

namespace transom::runtime {

/// The tests share one job of one rank, since the core cannot start twice.
inline void start_once() {
  static std::once_flag once;
  std::call_once(once, [] { start(); });
}

}  // namespace transom::runtime
