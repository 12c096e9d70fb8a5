#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "io/access.hpp"
#include "io/agreement.hpp"

namespace transom::io {

/// A read or a write that may outlast the call that starts it.
class AccessRequest final : public comm::Collective {
 public:
  /// An independent one has no communicator.
  AccessRequest(comm::Communicator *communicator, Access access, std::string file);

  std::string subject() const override;
  /// Once it is complete. Collective algorithms call check() midway, so that must not see `fault`.
  Fault failure() const;

  Access access;
  /// Once it is complete.
  Moved moved;
  Fault fault;

 private:
  datatype::DatatypePtr memory_type_;
  std::string file_;
};

using AccessRequestPtr = std::shared_ptr<AccessRequest>;

/// Starts a file's operations, and keeps them until they are complete.
class AccessRequests {
 public:
  /// Makes an operation's routine. It may be called later, and on any thread.
  using Script = std::function<comm::Routine(AccessRequest &)>;

  ~AccessRequests();

  void start_now(const AccessRequestPtr &request, const Script &script);
  /// On a thread, so that the program can compute while the file system works.
  void start_in_background(const AccessRequestPtr &request, Script script);
  /// After all that were started so have ended. Every rank starts these in one order.
  void start_in_turn(const AccessRequestPtr &request, Script script);

  void wait_for_all();
  /// Leaves out the operations that need other ranks.
  void stop_background();

 private:
  struct Job {
    AccessRequestPtr request;
    Script script;
  };

  void keep(const AccessRequestPtr &request);
  void work();
  comm::Routine take_turn(Job job);

  std::mutex mutex_;
  std::vector<AccessRequestPtr> kept_;
  std::size_t next_sweep_ = 0;
  std::deque<Job> background_;
  /// It ends whenever it has nothing to do.
  std::thread worker_;
  bool is_working_ = false;
  std::deque<Job> awaiting_turn_;
  bool is_turn_taken_ = false;
};

}  // namespace transom::io
