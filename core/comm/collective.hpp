#pragma once

#include <exception>

#include "comm/blocks.hpp"
#include "comm/list.hpp"
#include "comm/routine.hpp"
#include "comm/transfers.hpp"

namespace transom::comm {

void start_collectives();

/// Runs a collective algorithm, to its end or in the background. The algorithm works in rounds: it
/// lists sends and receives, then awaits round(), which ends when all have completed. A send
/// may read its data as soon as it is listed. Peers are ranks of the job.
class Collective : public Request, public ListHook<Collective> {
 public:
  /// The communicator only serves reports, and may be null.
  Collective(const Communicator *communicator, Context context, int tag)
      : communicator_(communicator), context_(context), tag_(tag) {}
  /// The communicator's next collective.
  explicit Collective(Communicator &communicator, Traffic traffic = Traffic::collective)
      : Collective(&communicator, communicator.context(traffic), communicator.next_tag(traffic)) {}
  ~Collective() override {
    if (!is_round_empty()) discard_steps();
  }

  /// Returns when the routine has ended, and throws if it failed.
  void run(Routine routine);
  /// Returns at once. Threads that wait or poll carry the routine on, and the request completes
  /// with it.
  void launch(Routine routine);

  std::string subject() const override;
  void check() const override {
    if (failure_) std::rethrow_exception(failure_);
  }

  /// A message shorter than its buffer is otherwise an error.
  void allow_short_messages() { allows_short_messages_ = true; }

  // For routines. A wrong length is reported once the routine has ended, so that no peer hangs.

  void send(int peer, const Buffer &data);
  void receive(int peer, const Buffer &buffer);
  /// Stands for a message to this process.
  void deliver(const Buffer &to, const Buffer &from);

  struct Combination {
    /// Takes the peer's data reduced with `operand`, which may be the same memory.
    Buffer result;
    Buffer operand;
    const Reducer *reducer = nullptr;
    bool is_peer_first = false;
  };
  /// Reduces when the round ends, in the order of these calls.
  void combine(int peer, const Combination &combination);
  /// May reduce the data as it arrives, so nothing else in the round may use the result.
  void combine_on_arrival(int peer, const Combination &combination);

  struct Round : std::suspend_always {
    bool await_ready() const { return collective->is_round_empty(); }
    void await_suspend(std::coroutine_handle<> routine) const { collective->next_ = routine; }
    Collective *collective;
  };
  Round round() { return {{}, this}; }

 private:
  class SendStep;
  class ReceiveStep;
  friend class Scheduler;

  bool is_round_empty() const { return sends_.is_empty() && receives_.is_empty(); }
  void advance();
  bool start_round();
  void on_step_complete();
  void end_round();
  void discard_steps();
  void finish();
  std::string awaited_peer() const;
  std::vector<int> ranks_needed_by_round() const;
  std::string name_of(int peer) const;
  [[gnu::cold]] void note_mismatch(int peer, std::int64_t sent, std::int64_t expected);

  const Communicator *communicator_;
  Context context_;
  int tag_;
  bool allows_short_messages_ = false;
  bool is_in_background_ = false;
  /// What it sends from then on, it has probably written itself.
  bool has_received_ = false;
  Routine routine_;
  /// The innermost routine, which awaits the round.
  std::coroutine_handle<> next_;
  List<SendStep> sends_;
  List<ReceiveStep> receives_;
  /// Written under the engine lock.
  std::atomic<int> unfinished_steps_{0};
  std::exception_ptr failure_;
};

/// The processes that take part in an algorithm, numbered by their group.
class Team {
 public:
  /// `rank` is this process's, or negative for the other side of an intercommunicator.
  Team(Collective &collective, const Group &group, int rank)
      : collective_(&collective), group_(&group), rank_(rank) {}

  int rank() const { return rank_; }
  int size() const { return group_->size(); }
  Collective &collective() const { return *collective_; }

  void send(int peer, const Buffer &data) const { collective_->send(group_->job_rank(peer), data); }
  void receive(int peer, const Buffer &buffer) const {
    collective_->receive(group_->job_rank(peer), buffer);
  }
  /// The lower rank's data is the operation's first operand.
  void combine(int peer, const Buffer &result, const Buffer &mine, const Reducer &reducer) const {
    collective_->combine(group_->job_rank(peer), {result, mine, &reducer, peer < rank_});
  }
  void combine_on_arrival(int peer, const Buffer &result, const Buffer &mine,
                          const Reducer &reducer) const {
    collective_->combine_on_arrival(group_->job_rank(peer), {result, mine, &reducer, peer < rank_});
  }
  Collective::Round round() const { return collective_->round(); }

 private:
  Collective *collective_;
  const Group *group_;
  int rank_;
};

}  // namespace transom::comm
