#pragma once

#include <compare>
#include <cstdint>
#include <string>

// A peer is a process's number in this process's table. The ranks of this job are 0 to size() - 1.
// Higher numbers are foreign processes, of other jobs. Each process numbers those in its own way,
// so a message names them by ProcessName.
namespace transom::transport {

struct ProcessName {
  /// Random, and never zero.
  std::uint64_t job;
  std::int64_t rank;

  auto operator<=>(const ProcessName &) const = default;
};

std::uint64_t job_id();
ProcessName name_of(int peer);
/// "rank 3", or "rank 3 of another job".
std::string describe(int peer);

/// As has_other_hosts(), but pretend hosts on this machine do not count.
bool has_other_machines();

/// While a foreign process is pinned, its number is given to no other. These take no lock.
void pin_number(int peer);
void unpin_number(int peer);

// A foreign process stays connected while something here holds it. The last release says goodbye,
// after which nothing more is sent to it. These need the engine lock, and ignore this job's ranks.
bool is_connected(int peer);
void hold_connection(int peer);
void release_connection(int peer);

}  // namespace transom::transport
