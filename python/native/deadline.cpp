#include "deadline.hpp"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <thread>
#include <utility>

namespace transom::python {
namespace {

std::atomic<bool> is_cancelled{false};

}  // namespace

void set_deadline(double seconds, int status, std::string message) {
  constexpr double longest = 1e9;  // fits the clock's integers
  const std::chrono::duration<double> delay(std::min(seconds, longest));
  std::thread([delay, status, message = std::move(message)] {
    std::this_thread::sleep_for(delay);
    if (is_cancelled) return;
    [[maybe_unused]] const auto written = write(STDERR_FILENO, message.data(), message.size());
    _exit(status);
  }).detach();
}

void cancel_deadline() { is_cancelled = true; }

}  // namespace transom::python
