#pragma once

#include <sys/resource.h>

#include <csignal>
#include <vector>

#include "base/file_descriptor.hpp"
#include "launcher/executable.hpp"

namespace transom::launcher {

/// A started rank, and mpiexec's ends of its connections.
struct Spawned {
  pid_t process = 0;
  FileDescriptor pmi;
  FileDescriptor out;
  FileDescriptor error;
};

/// Starts ranks, with the signal mask, the limits and the process group that mpiexec was given.
class Spawner {
 public:
  /// What the ranks of one job have in common.
  struct Job {
    int ranks;
    /// Negative if there is none.
    int wait_board;
    /// For a spawned job, which has no stdin: where a rank that cannot start writes the cause.
    int verdict;
  };

  explicit Spawner(const sigset_t &signal_mask);

  /// Fails if the limit on open files is too low for this many ranks.
  void require_room(std::int64_t ranks) const;
  Spawned spawn(const Job &job, int rank, const Executable &executable,
                const std::vector<int> &processors) const;

 private:
  void enter_rank(const Job &job, int rank, const Executable &executable,
                  const Spawned &ends) const;

  sigset_t signal_mask_;
  rlimit file_limit_{};
  pid_t parent_ = getpid();
  pid_t process_group_ = getpgrp();
};

}  // namespace transom::launcher
