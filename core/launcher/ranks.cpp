#include "launcher/ranks.hpp"

#include <sys/socket.h>
#include <sys/wait.h>

#include <array>
#include <cerrno>
#include <cstring>

#include "base/error.hpp"
#include "base/sockets.hpp"
#include "bootstrap/clients.hpp"
#include "bootstrap/pmi_message.hpp"
#include "launcher/hang_report.hpp"

namespace transom::launcher {

using Stage = PmiServer::Stage;

std::string name_signal(int number) {
  const char *name = sigabbrev_np(number);
  return text("signal ", number, " (", name != nullptr ? text("SIG", name, ", ") : "",
              strsignal(number), ")");
}

void Ranks::add(pid_t process, FileDescriptor pmi, std::string program) {
  running_[process] = size();
  ranks_.push_back({std::move(pmi), std::move(program)});
}

void Ranks::add_owner(FileDescriptor pmi) {
  has_owner_ = true;
  ranks_.push_back({std::move(pmi), "the program"});
}

bool Ranks::serve(int rank) {
  Rank &source = ranks_[rank];
  if (!source.pmi) return false;
  std::array<char, 4096> buffer;
  const ssize_t length =
      receive_with_descriptors(source.pmi.get(), buffer, source.descriptors, MSG_DONTWAIT);
  if (length <= 0) {
    if (length == 0 || errno != EAGAIN) source.pmi = FileDescriptor();
    // Whoever started the owner reports its end.
    if (has_owner_ && !source.pmi) is_doomed_ = true;
    return false;
  }
  source.input.append(buffer.data(), length);
  try {
    while (const auto line = bootstrap::take_line(source.input)) answer(rank, *line);
  } catch (const Error &error) {
    source.pmi = FileDescriptor();
    doom(rank, 1, text("broke the start-up protocol: ", error.what()));
  }
  check_barrier();
  return true;
}

void Ranks::answer(int rank, std::string_view line) {
  if (line == bootstrap::spawn_command) {
    // Descriptors that did not fit under ulimit -n are closed, which the sender sees.
    std::vector<FileDescriptor> given = std::exchange(ranks_[rank].descriptors, {});
    if (given.size() == 2) spawn_requests_.push_back({std::move(given[0]), std::move(given[1])});
    return;
  }
  for (const auto &[receiver, reply] : server_.handle(rank, line)) {
    // A client waits for each reply, so there is room. If it has died, its exit tells the story.
    const ssize_t sent =
        send(socket_of(receiver), reply.data(), reply.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
    if (sent < 0 ? errno == EAGAIN : sent < std::ssize(reply)) {
      doom(receiver, 1, "broke the start-up protocol: it does not read its replies");
    }
  }
  if (const auto code = server_.client(rank).abort_status) {
    const int status = bootstrap::exit_status_of_abort(*code);
    doom(rank, status, text("aborted the job with status ", status));
  }
}

bool Ranks::note_status(pid_t process, int wait_status) {
  const auto found = running_.find(process);
  if (found == running_.end()) return false;
  const int rank = found->second;
  ranks_[rank].is_stopped = WIFSTOPPED(wait_status);
  if (WIFSTOPPED(wait_status) || WIFCONTINUED(wait_status)) return true;
  running_.erase(found);
  // Its last words may be an abort.
  while (!is_doomed_ && serve(rank)) {
  }
  judge_exit(rank, wait_status);
  return true;
}

void Ranks::judge_exit(int rank, int wait_status) {
  ranks_[rank].has_exited = true;
  if (WIFSIGNALED(wait_status)) {
    const int number = WTERMSIG(wait_status);
    doom(rank, 128 + number, text("was killed by ", name_signal(number)));
    return;
  }
  const int status = WEXITSTATUS(wait_status);
  const Stage stage = server_.client(rank).stage;
  const std::string exited = text("exited with status ", status);
  if (stage == Stage::initialized) {
    doom(rank, status != 0 ? status : 1, text(exited, " without calling MPI_Finalize"));
  } else if (status != 0 && stage == Stage::started) {
    doom(rank, status, exited);
  } else if (status != 0) {
    // Nobody depends on it any more, and the others may still be writing their results.
    record(rank, status, exited);
  }
  if (!first_to_exit_) first_to_exit_ = rank;
  check_barrier();
}

void Ranks::check_barrier() {
  if (!first_to_exit_ || server_.ranks_in_barrier() == 0) return;
  doom(*first_to_exit_, 1, "exited without calling MPI_Init, while other ranks wait for it there");
}

void Ranks::record(int rank, int status, std::string_view what) {
  if (failure_) return;
  failure_ = Failure{status, text("rank ", rank, " (", ranks_[rank].program, ") ", what)};
}

void Ranks::doom(int rank, int status, std::string_view what) {
  record(rank, status, what);
  is_doomed_ = true;
}

void Ranks::signal_all(int number) const {
  for (const auto &[process, rank] : running_) kill(process, number);
}

void Ranks::kill_all() {
  // All stop before any dies, so that none reports the loss of a peer.
  signal_all(SIGSTOP);
  for (const auto &[process, rank] : running_) {
    ranks_[rank].has_exited = kill(process, SIGKILL) == 0;
  }
  for (const auto &[process, rank] : running_) {
    if (ranks_[rank].has_exited) waitpid(process, nullptr, 0);
  }
  running_.clear();
  is_doomed_ = is_doomed_ || has_owner_;
}

std::vector<std::string> Ranks::activities_of(int rank) const {
  if (ranks_[rank].has_exited) return {"has exited"};
  const PmiServer::Client &client = server_.client(rank);
  std::vector<std::string> activities;
  if (board_) activities = board_->read(rank);
  if (activities.empty()) {
    activities.emplace_back([&] {
      if (client.stage == Stage::started) return "not waiting in MPI: has not called MPI_Init";
      if (client.stage == Stage::finalized) return "not waiting in MPI: has called MPI_Finalize";
      if (!client.is_in_barrier) return board_ ? "not waiting in MPI" : "unknown";
      return client.barriers_passed == 0 ? "MPI_Init, until every rank has called it"
                                         : "MPI_Init or MPI_Finalize, until every rank is there";
    }());
  }
  if (ranks_[rank].is_stopped) {
    for (std::string &activity : activities) activity += " (stopped by a signal)";
  }
  return activities;
}

std::string Ranks::report() const {
  std::vector<std::vector<std::string>> activities(ranks_.size());
  for (int rank = 0; rank < size(); ++rank) activities[rank] = activities_of(rank);
  return hang_report(activities);
}

}  // namespace transom::launcher
