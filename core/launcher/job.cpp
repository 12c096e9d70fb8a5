#include "launcher/job.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/signalfd.h>

#include <algorithm>
#include <cstring>
#include <filesystem>

#include "base/error.hpp"
#include "bootstrap/pmi_message.hpp"
#include "launcher/job_tree.hpp"
#include "launcher/supervision.hpp"

namespace transom::launcher {
namespace {

/// As timeout(1) gives.
constexpr int status_of_timeout = 124;
/// For a rank's signal handler, or for a helper such as tee that outlives its rank.
constexpr std::chrono::milliseconds grace{500};

int universe_size_of(const Options &options) {
  std::int64_t slots = 0;
  for (const HostEntry &host : options.hosts) slots += std::max(host.slots, 1);
  return slots > 0 ? static_cast<int>(std::min<std::int64_t>(slots, most_ranks))
                   : bootstrap::count_processors();
}

/// The program's files and pipes must close when the program closes them.
void close_inherited_descriptors() {
  std::vector<int> numbers;
  std::error_code ignored;
  for (const auto &entry : std::filesystem::directory_iterator("/proc/self/fd", ignored)) {
    numbers.push_back(bootstrap::parse_integer(entry.path().filename().native()).value_or(0));
  }
  for (const int number : numbers) {
    if (number > bootstrap::serving_descriptor) close(number);
  }
}

std::string in_seconds(std::chrono::milliseconds time) {
  std::string digits = text(time.count() / 1000, '.', text(1000 + time.count() % 1000).substr(1));
  digits.erase(digits.find_last_not_of('0') + 1);
  if (digits.ends_with('.')) digits.pop_back();
  return digits + " s";
}

class Job {
 public:
  /// Without a plan, it serves the process that has started mpiexec.
  Job(const Options &options, const Plan *plan, const Supervision &supervision)
      : options_(options),
        supervision_(supervision),
        output_(options.labels),
        ranks_(output_, supervision.original_mask, universe_size_of(options)) {
    if (options.timeout && options.timeout->count() > 0) deadline_ = now() + *options.timeout;
    if (plan != nullptr) {
      ranks_.start(*plan);
    } else {
      ranks_.serve_owner(FileDescriptor(bootstrap::serving_descriptor));
    }
    // The ranks stay in the user's process group, where they have the terminal. The supervisor
    // leaves it, to outlive a kill of the whole group.
    setpgid(0, 0);
  }

  int run() {
    while (ranks_.any_running() && !ranks_.is_doomed() && !interruption_) {
      if (!handle_events(deadline_)) time_out();
      if (!interruption_) ranks_.review();
    }
    output_.close();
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
  /// Waits for something to happen, and deals with it. False once the deadline has passed.
  bool handle_events(std::optional<Time> deadline) {
    std::vector<pollfd> wanted{{supervision_.signals.get(), POLLIN, 0},
                               {supervision_.lifeline.get(), POLLIN, 0},
                               {is_awaiting_output_ ? output_.finished_event() : -1, POLLIN, 0}};
    const std::size_t first_rank = wanted.size();
    ranks_.list_sockets(wanted);
    poll(wanted.data(), wanted.size(), milliseconds_until(deadline));

    if (wanted[1].revents != 0) abandon(1);
    // Exits come first: a rank that aborts may only be reacting to another's death.
    if (wanted[0].revents != 0) handle_signals();
    if (wanted[2].revents != 0) is_awaiting_output_ = false;
    ranks_.serve(std::span(wanted).subspan(first_rank));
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
    if (options_.on_timeout) options_.on_timeout();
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
    if (!failure) return ranks_.earlier_status().value_or(0);
    output_.finish_line();
    say(failure->message, failure->details);
    return interruption_ ? failure->status : ranks_.earlier_status().value_or(failure->status);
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
  Output output_;
  JobTree ranks_;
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
      [&](const Supervision &supervision) { return Job(options, &plan, supervision).run(); });
}

int serve_parent_process() {
  if (fcntl(bootstrap::serving_descriptor, F_SETFD, FD_CLOEXEC) != 0) {
    fail(ErrorClass::argument, bootstrap::serving_option, " is only for the library's own use");
  }
  close_inherited_descriptors();
  const pid_t child = fork();
  if (child < 0) fail_system("start a process");
  if (child > 0) return 0;
  const Options options;
  return supervise(
      [&](const Supervision &supervision) { return Job(options, nullptr, supervision).run(); });
}

}  // namespace transom::launcher
