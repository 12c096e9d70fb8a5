#pragma once

#include <atomic>
#include <cstdint>
#include <span>

#include "base/waiting.hpp"

// Cross-memory attach: the kernel copies between this process and another, with no help from it.
namespace transom::memory {

/// Lets other processes of the host into one process's private memory, and keeps them out while it
/// swaps pages. It lies in shared memory, and starts as zeros.
class alignas(2 * cache_line) Gate {
 public:
  enum class Outcome {
    copied,
    /// The gate is shut for now, or the pages are of a kind that the kernel cannot copy.
    failed,
    /// As under Yama or seccomp.
    denied,
  };

  /// Makes it this process's gate, before any other process looks at it.
  void install();

  /// Whether the owner can be reached, and its number means the same process here: ranks may be in
  /// different PID namespaces. Nothing else may be called unless this has returned true.
  bool leads_to_owner() const;
  Outcome read(std::uint64_t address, std::span<std::byte> to);
  Outcome write(std::uint64_t address, std::span<const std::byte> from);

 private:
  friend class ShutGate;

  Outcome visit(long call, std::uint64_t remote, const std::byte *local, std::size_t bytes);

  std::atomic<std::uint32_t> visitors_;
  std::atomic<std::uint32_t> shutters_;
  int process_;
  bool refuses_writes_;
  /// A random number, and where the owner keeps it in private memory.
  std::uint64_t token_;
  std::uint64_t token_address_;
};

/// Keeps this process's gate shut. It works in a signal handler.
class ShutGate {
 public:
  ShutGate();
  ~ShutGate();
  ShutGate(const ShutGate &) = delete;
  ShutGate &operator=(const ShutGate &) = delete;

  /// False if a visitor has not left in good time, as when it is stopped.
  bool is_empty() const { return is_empty_; }

 private:
  friend class Gate;

  static bool shut();
  static void reopen();

  bool is_empty_;
};

}  // namespace transom::memory
