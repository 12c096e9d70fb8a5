#pragma once

#include <poll.h>

#include <list>
#include <span>

#include "launcher/output.hpp"
#include "launcher/plan.hpp"
#include "launcher/ranks.hpp"
#include "launcher/spawner.hpp"

namespace transom::launcher {

/// The first job, and those that have been spawned from it. A failure of the first ends them all.
/// A failure of another ends only that one here: the jobs that are connected to it notice, and end
/// themselves.
class JobTree {
 public:
  JobTree(Output &output, const sigset_t &signal_mask, int universe_size);

  // One of these makes the first job.
  void start(const Plan &plan) { add_job(plan, {}); }
  void serve_owner(FileDescriptor pmi);

  /// Appends the ranks' connections. serve() takes them back after poll().
  void list_sockets(std::vector<pollfd> &wanted) const;
  void serve(std::span<const pollfd> polled);
  /// Collects every child that has exited, stopped or continued.
  void reap();
  /// Clears spawned jobs that have ended away, and starts those that ranks have asked for.
  void review();

  void signal_all(int number) const;
  /// Returns once they are gone.
  void kill_all();

  bool any_running() const;
  bool is_doomed() const { return first().is_doomed(); }
  /// That of the first job.
  const std::optional<Failure> &failure() const { return first().failure(); }
  /// Of the first spawned job that failed, if that was before any failure of the first job. It has
  /// been reported.
  std::optional<int> earlier_status() const { return earlier_status_; }
  /// What each rank is doing, in lines.
  std::string report() const;

 private:
  struct Job {
    int number;
    Ranks ranks;
    FileDescriptor verdict;
  };

  const Ranks &first() const { return jobs_.front().ranks; }
  void add_job(const Plan &plan, FileDescriptor verdict);
  void spawn(const SpawnRequest &request);
  void conclude(Job &job);

  Output &output_;
  Spawner spawner_;
  std::shared_ptr<Universe> universe_ = std::make_shared<Universe>();
  std::list<Job> jobs_;
  int last_number_ = 0;
  std::optional<int> earlier_status_;
};

}  // namespace transom::launcher
