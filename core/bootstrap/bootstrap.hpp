#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "base/file_descriptor.hpp"
#include "bootstrap/programs.hpp"

namespace transom::bootstrap {

/// What a launcher does for a running job. Any thread may call it.
class ProcessManager {
 public:
  /// Whether it is mpiexec, whose jobs stay on this machine.
  virtual bool is_mpiexec() const { return false; }
  /// Starts a job whose parent_port() is `port`. From mpiexec it returns the socket that
  /// programs.hpp describes.
  virtual FileDescriptor spawn(std::span<const ChildProgram> programs, const std::string &port) = 0;

  /// False if the name is taken.
  virtual bool publish_name(std::string_view service, std::string_view port) = 0;
  virtual std::optional<std::string> look_up_name(std::string_view service) = 0;
  virtual bool unpublish_name(std::string_view service) = 0;

 protected:
  ~ProcessManager() = default;
};

/// What the launcher tells a rank: who it is, and what the other ranks have published.
class Bootstrap {
 public:
  virtual ~Bootstrap() = default;

  virtual int rank() const = 0;
  virtual int size() const = 0;
  /// MPI_APPNUM.
  virtual int application_number() const = 0;
  /// Ranks with the same number can share memory. Numbers run from 0 without gaps.
  virtual int host_of(int rank) const = 0;

  /// The value may hold any bytes. Other ranks can get it after the next fence(). A rank puts
  /// each key only once, and a key has at most 32 letters, digits, dots, dashes and underscores.
  virtual void put(std::string_view key, std::string_view value) = 0;
  /// Collective over the job.
  virtual void fence() = 0;
  virtual std::string get(int rank, std::string_view key) = 0;

  /// Says what the calling thread waits for, for the launcher's report of a hang. An empty
  /// description ends the wait. Any thread may call it, and each has a note of its own.
  virtual void set_waiting(std::string_view /*description*/) {}

  /// How many processes can usefully run, or less than size() if the launcher does not know.
  virtual int universe_size() { return size(); }
  /// Empty unless another job has spawned this one.
  virtual std::string parent_port() { return {}; }
  /// A process without a launcher starts an mpiexec for it.
  virtual ProcessManager &manager();

  /// Tells the launcher that this rank may now exit without that being a failure.
  virtual void finalize() = 0;
  /// Ends the whole job with this status.
  [[noreturn]] virtual void abort(int status) = 0;
};

/// Connects to whatever started this process. With no launcher, the job is this one rank.
std::unique_ptr<Bootstrap> connect();

}  // namespace transom::bootstrap
