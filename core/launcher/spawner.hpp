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

/// Starts ranks, with the signal mask and the limits that mpiexec was given.
class Spawner {
 public:
  /// Fails at once if the limit on open files is too low for this many ranks.
  Spawner(int ranks, const sigset_t &signal_mask);

  /// Ranks inherit this descriptor, and find its number in the variable.
  void share(const char *variable, int descriptor);
  /// The process must have no other thread yet.
  Spawned spawn(int rank, const Executable &executable, const std::vector<int> &processors) const;

 private:
  std::vector<std::string> environment_of(int rank, const Executable &executable, int pmi) const;
  void enter_rank(int rank, const Executable &executable, const Spawned &ends) const;

  int ranks_;
  sigset_t signal_mask_;
  rlimit file_limit_{};
  pid_t parent_ = getpid();
  std::vector<std::pair<const char *, int>> shared_;
};

}  // namespace transom::launcher
