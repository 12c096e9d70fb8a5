#include "launcher/job.hpp"

#include <poll.h>
#include <sys/signalfd.h>

#include <cstring>

#include "base/text.hpp"
#include "launcher/binding.hpp"
#include "launcher/output.hpp"
#include "launcher/placement.hpp"
#include "launcher/ranks.hpp"
#include "launcher/spawner.hpp"
#include "launcher/supervision.hpp"

namespace transom::launcher {
namespace {

using bootstrap::WaitBoard;

/// As timeout(1) gives.
constexpr int status_of_timeout = 124;
/// For a rank's signal handler, or for a helper such as tee that outlives its rank.
constexpr std::chrono::milliseconds grace{500};

/// All that can be checked before a process starts.
struct Plan {
  std::vector<Executable> executables;
  std::vector<int> application_of_rank;
  std::vector<std::vector<int>> processors_of_rank;
};

Plan make_plan(const Options &options, int ranks) {
  Plan plan;
  for (const Program &program : options.programs) {
    plan.application_of_rank.insert(plan.application_of_rank.end(), program.ranks,
                                    static_cast<int>(plan.executables.size()));
    plan.executables.push_back(find_executable(options, program));
  }
  plan.processors_of_rank = plan_binding(options, ranks);
  return plan;
}

std::string in_seconds(std::chrono::milliseconds time) {
  std::string digits = text(time.count() / 1000, '.', text(1000 + time.count() % 1000).substr(1));
  digits.erase(digits.find_last_not_of('0') + 1);
  if (digits.ends_with('.')) digits.pop_back();
  return digits + " s";
}

class Job {
 public:
  Job(const Options &options, const Plan &plan, const Supervision &supervision)
      : options_(options),
        supervision_(supervision),
        size_(static_cast<int>(plan.application_of_rank.size())),
        board_file_(WaitBoard::create_file(size_)),
        ranks_(PmiServer(plan.application_of_rank, process_mapping(options, size_)),
               WaitBoard::map(board_file_.get(), size_)),
        output_(options.labels) {
    if (options.timeout && options.timeout->count() > 0) deadline_ = now() + *options.timeout;
    start_ranks(plan);
  }

  int run() {
    while (ranks_.any_running() && !ranks_.is_doomed() && !interruption_) {
      if (!handle_events(deadline_)) time_out();
    }
    // What the ranks do from here on is a consequence, and not the cause.
    std::optional<Failure> failure = interruption_ ? interruption_ : ranks_.failure();
    const Time end_of_grace = now() + grace;
    if (is_asked_to_end_) {
      while (ranks_.any_running() && handle_events(end_of_grace)) {
      }
    } else if (!ranks_.any_running() && !ranks_.is_doomed()) {
      wait_for_output(end_of_grace);
    }
    kill_job();
    return conclude(std::move(failure));
  }

 private:
  void start_ranks(const Plan &plan) {
    Spawner spawner(size_, supervision_.original_mask);
    if (board_file_) spawner.share(WaitBoard::variable, board_file_.get());
    for (int rank = 0; rank < size_; ++rank) {
      const int application = plan.application_of_rank[rank];
      Spawned spawned =
          spawner.spawn(rank, plan.executables[application], plan.processors_of_rank[rank]);
      ranks_.add(spawned.process, std::move(spawned.pmi),
                 options_.programs[application].command.front());
      output_.add_rank(rank, std::move(spawned.out), std::move(spawned.error));
    }
    // The ranks stay in the user's process group, where they have the terminal. The supervisor
    // leaves it, to outlive a kill of the whole group.
    setpgid(0, 0);
    output_.start();
  }

  /// Waits for something to happen, and deals with it. False once the deadline has passed.
  bool handle_events(std::optional<Time> deadline) {
    std::vector<pollfd> wanted{{supervision_.signals.get(), POLLIN, 0},
                               {supervision_.lifeline.get(), POLLIN, 0},
                               {is_awaiting_output_ ? output_.finished_event() : -1, POLLIN, 0}};
    const std::size_t first_rank = wanted.size();
    for (int rank = 0; rank < size_; ++rank) wanted.push_back({ranks_.socket_of(rank), POLLIN, 0});
    poll(wanted.data(), wanted.size(), milliseconds_until(deadline));

    if (wanted[1].revents != 0) abandon(1);
    // Exits come first: a rank that aborts may only be reacting to another's death.
    if (wanted[0].revents != 0) handle_signals();
    if (wanted[2].revents != 0) is_awaiting_output_ = false;
    for (int rank = 0; rank < size_; ++rank) {
      if (wanted[first_rank + rank].revents != 0) ranks_.serve(rank);
    }
    return !deadline || now() < *deadline;
  }

  void handle_signals() {
    signalfd_siginfo info{};
    while (read(supervision_.signals.get(), &info, sizeof info) == sizeof info) {
      const int number = static_cast<int>(info.ssi_signo);
      if (number == SIGCHLD) {
        ranks_.reap();
      } else if (number == SIGUSR1) {
        say("what each rank is waiting for:", ranks_.report());
      } else if (number == SIGUSR2) {
        ranks_.signal_all(number);
      } else if (!std::exchange(is_asked_to_end_, true) && !interruption_) {
        interruption_ = Failure{128 + number, text("ended the job on ", name_signal(number))};
        if (info.ssi_int != sent_by_terminal) ranks_.signal_all(number);
      }
    }
  }

  void time_out() {
    if (interruption_ || ranks_.is_doomed() || !ranks_.any_running()) return;
    interruption_ = Failure{
        status_of_timeout,
        text("timeout after ", in_seconds(options_.timeout.value_or(std::chrono::milliseconds())),
             "; what each rank was waiting for:"),
        ranks_.report()};
  }

  /// Without a deadline, it waits as long as the reader takes, unless a signal asks for an end.
  bool wait_for_output(std::optional<Time> deadline) {
    is_awaiting_output_ = true;
    do {
      if (is_asked_to_end_ && !deadline) deadline = now() + grace;
    } while (handle_events(deadline) && is_awaiting_output_);
    return !is_awaiting_output_;
  }

  int conclude(std::optional<Failure> failure) {
    output_.stop();
    if (!wait_for_output(std::nullopt)) abandon(interruption_ ? interruption_->status : 1);
    if (const int error = output_.join(); error != 0) {
      failure = Failure{1, text("cannot write the job's output: ", std::strerror(error))};
    }
    if (!failure) return 0;
    output_.finish_line();
    say(failure->message, failure->details);
    return failure->status;
  }

  void kill_job() {
    ranks_.kill_all();
    kill_descendants();
  }

  /// Leaves without the output thread, which may be stuck in a write.
  [[noreturn]] void abandon(int status) {
    kill_job();
    _exit(status);
  }

  const Options &options_;
  const Supervision &supervision_;
  int size_;
  FileDescriptor board_file_;
  Ranks ranks_;
  Output output_;
  std::optional<Time> deadline_;
  /// A signal or the timeout.
  std::optional<Failure> interruption_;
  bool is_asked_to_end_ = false;
  bool is_awaiting_output_ = false;
};

}  // namespace

int run_job(const Options &options, int ranks) {
  const Plan plan = make_plan(options, ranks);
  return supervise(
      [&](const Supervision &supervision) { return Job(options, plan, supervision).run(); });
}

}  // namespace transom::launcher
