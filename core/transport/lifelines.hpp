#pragma once

#include <cstdint>
#include <thread>

#include "base/file_descriptor.hpp"

namespace transom::transport {

/// The reading end of a pipe that hangs up when this process ends.
int own_lifeline();

/// A thread that sleeps until the lifeline of another job on this host hangs up.
class Lifelines {
 public:
  /// It runs on that thread, without the engine lock.
  using Handler = void (*)(std::uint64_t job);

  explicit Lifelines(Handler on_hang_up);
  ~Lifelines();
  Lifelines(const Lifelines &) = delete;
  Lifelines &operator=(const Lifelines &) = delete;

  void watch(int lifeline, std::uint64_t job) const;
  void unwatch(int lifeline) const;

 private:
  FileDescriptor events_;
  FileDescriptor stop_;
  std::thread thread_;
};

}  // namespace transom::transport
