#pragma once

#include <deque>
#include <mutex>
#include <string>

#include "processes/bridge.hpp"
#include "processes/handshake.hpp"

// A port is a Unix socket, and a TCP socket too if other machines may call. Its name holds the
// secret of its handshakes.
namespace transom::processes {

struct PortOptions {
  bool serves_other_machines = false;
  /// Empty to leave the choice to the system.
  std::string ip_address{};
  std::string ip_port{};
};

class Port {
 public:
  explicit Port(PortOptions options);

  const std::string &name() const { return name_; }
  /// The bridge to the next caller. None once the deadline has passed, or `alarm` is readable.
  FileDescriptor accept(Deadline deadline, int alarm, std::string_view subject);
  /// Fails the callers that wait, and the threads in accept().
  void close();

 private:
  void take_call(const FileDescriptor &listener);
  FileDescriptor await_caller(Deadline deadline, int alarm, std::string_view subject);

  std::string secret_;
  std::string name_;
  FileDescriptor local_listener_;
  FileDescriptor tcp_listener_;
  std::atomic<bool> is_closed_{false};
  /// Held for all of accept().
  std::mutex mutex_;
  std::deque<Handshake> callers_;
};

/// Returns the bridge once the port's owner has accepted.
FileDescriptor call_port(std::string_view name, Deadline deadline);

// The program's own ports.
std::string open_port(PortOptions options);
FileDescriptor accept_at_port(std::string_view name, Deadline deadline);
void close_port(std::string_view name);
void close_all_ports();

}  // namespace transom::processes
