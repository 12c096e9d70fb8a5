#pragma once

#include <cstdint>
#include <map>
#include <mutex>

#include "bootstrap/bootstrap.hpp"

namespace transom::transport {

/// Names hosts in a way that all jobs share. A key stands for a running kernel, a network namespace
/// and a host name. Where a job divides one of those into several hosts, the first gets that key.
class HostKeys {
 public:
  /// Publishes this machine's key. A fence of the launcher must come before the other calls.
  HostKeys(bootstrap::Bootstrap &launcher, bool is_first_of_host, bool job_spans_hosts);

  std::uint64_t own_key();
  /// Continues the numbers that the launcher gives to this job's hosts.
  int number_of(std::uint64_t key);
  /// Whether any host that has a number is not a part of this machine.
  bool has_other_machines();

 private:
  void learn_keys_of_job();

  bootstrap::Bootstrap &launcher_;
  bool job_spans_hosts_;
  std::mutex mutex_;
  std::uint64_t own_key_ = 0;
  std::map<std::uint64_t, int> numbers_;
};

}  // namespace transom::transport
