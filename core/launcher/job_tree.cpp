#include "launcher/job_tree.hpp"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <algorithm>

#include "base/error.hpp"

namespace transom::launcher {
namespace {

void tell_spawner(int verdict, std::string_view cause) {
  send(verdict, cause.data(), cause.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
}

}  // namespace

JobTree::JobTree(Output &output, const sigset_t &signal_mask, int universe_size)
    : output_(output), spawner_(signal_mask) {
  universe_->size = universe_size;
}

void JobTree::serve_owner(FileDescriptor pmi) {
  PmiServer server({0}, "(vector,(0,1,1))", universe_, ++last_number_);
  jobs_.push_back({last_number_, Ranks(std::move(server), nullptr), {}});
  jobs_.back().ranks.add_owner(std::move(pmi));
  output_.start();
}

void JobTree::add_job(const Plan &plan, FileDescriptor verdict) {
  std::int64_t all_ranks = plan.ranks();
  for (const Job &job : jobs_) all_ranks += job.ranks.size();
  spawner_.require_room(all_ranks);

  const int number = ++last_number_;
  const FileDescriptor board = bootstrap::WaitBoard::create_file(plan.ranks());
  Ranks ranks(PmiServer(plan.application_of_rank, plan.process_mapping, universe_, number),
              bootstrap::WaitBoard::map(board.get(), plan.ranks()));
  try {
    for (int rank = 0; rank < plan.ranks(); ++rank) {
      const int application = plan.application_of_rank[rank];
      Spawned spawned =
          spawner_.spawn({plan.ranks(), board.get(), verdict.get()}, rank,
                         plan.executables[application], plan.processors_of_rank[rank]);
      ranks.add(spawned.process, std::move(spawned.pmi), plan.program_names[application]);
      output_.add_rank(number, rank, std::move(spawned.out), std::move(spawned.error));
    }
  } catch (...) {
    ranks.kill_all();
    throw;
  }
  jobs_.push_back({number, std::move(ranks), std::move(verdict)});
  output_.start();
}

void JobTree::spawn(const SpawnRequest &request) {
  try {
    FileDescriptor verdict(fcntl(request.verdict.get(), F_DUPFD_CLOEXEC, 0));
    if (!verdict) fail_system("keep a socket");
    add_job(plan_spawned_job(request.programs), std::move(verdict));
  } catch (const std::exception &error) {
    tell_spawner(request.verdict.get(), error.what());
  }
}

void JobTree::list_sockets(std::vector<pollfd> &wanted) const {
  for (const Job &job : jobs_) {
    for (int rank = 0; rank < job.ranks.size(); ++rank) {
      wanted.push_back({job.ranks.socket_of(rank), POLLIN, 0});
    }
  }
}

void JobTree::serve(std::span<const pollfd> polled) {
  auto next = polled.begin();
  for (Job &job : jobs_) {
    for (int rank = 0; rank < job.ranks.size(); ++rank) {
      if (next++->revents != 0) job.ranks.serve(rank);
    }
  }
}

void JobTree::reap() {
  int status = 0;
  for (pid_t child = 0; (child = waitpid(-1, &status, WNOHANG | WUNTRACED | WCONTINUED)) > 0;) {
    for (Job &job : jobs_) {
      if (job.ranks.note_status(child, status)) break;
    }
  }
}

void JobTree::review() {
  for (auto job = std::next(jobs_.begin()); job != jobs_.end();) {
    const bool has_ended = job->ranks.is_doomed() || !job->ranks.any_running();
    if (has_ended) conclude(*job);
    job = has_ended ? jobs_.erase(job) : std::next(job);
  }
  if (is_doomed()) return;
  for (Job &job : jobs_) {
    for (const SpawnRequest &request : job.ranks.take_spawn_requests()) spawn(request);
  }
}

void JobTree::conclude(Job &job) {
  const std::optional<Failure> fault = job.ranks.failure();
  job.ranks.kill_all();
  std::erase_if(universe_->names,
                [&](const auto &entry) { return entry.second.job == job.number; });
  if (char has_connected = 0; recv(job.verdict.get(), &has_connected, 1, MSG_DONTWAIT) != 1) {
    // It is the spawner's error, which the program may handle.
    return tell_spawner(job.verdict.get(),
                        fault ? text("the new job's ", fault->message)
                              : "the new processes have ended without calling MPI_Init");
  }
  if (!fault) return;
  say(text("in spawned job ", job.number, ", ", fault->message));
  const bool is_cause =
      !failure() || failure()->status == static_cast<int>(ErrorClass::proc_aborted);
  if (!earlier_status_ && is_cause) earlier_status_ = fault->status;
}

void JobTree::signal_all(int number) const {
  for (const Job &job : jobs_) job.ranks.signal_all(number);
}

void JobTree::kill_all() {
  // No job may see another end.
  signal_all(SIGSTOP);
  for (Job &job : jobs_) job.ranks.kill_all();
}

bool JobTree::any_running() const {
  return std::ranges::any_of(jobs_, [](const Job &job) { return job.ranks.any_running(); });
}

std::string JobTree::report() const {
  std::string lines;
  for (const Job &job : jobs_) {
    if (&job != &jobs_.front()) lines += text("in spawned job ", job.number, ":\n");
    lines += job.ranks.report();
  }
  return lines;
}

}  // namespace transom::launcher
