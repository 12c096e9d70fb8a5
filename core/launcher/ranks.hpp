#pragma once

#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/file_descriptor.hpp"
#include "bootstrap/wait_board.hpp"
#include "launcher/pmi_server.hpp"

namespace transom::launcher {

struct Failure {
  int status;
  std::string message;
  std::string details{};
};

/// The descriptors of bootstrap::spawn_command.
struct SpawnRequest {
  FileDescriptor programs;
  FileDescriptor verdict;
};

/// Follows the ranks of a job through their connections and exits, and judges how it has gone.
class Ranks {
 public:
  Ranks(PmiServer server, std::unique_ptr<bootstrap::WaitBoard> board)
      : server_(std::move(server)), board_(std::move(board)) {}

  /// In the order of their ranks.
  void add(pid_t process, FileDescriptor pmi, std::string program);
  /// As the only rank: a process that has started mpiexec, and is not mpiexec's to end.
  void add_owner(FileDescriptor pmi);
  int size() const { return static_cast<int>(ranks_.size()); }
  /// Negative once the connection is closed.
  int socket_of(int rank) const { return ranks_[rank].pmi.get(); }

  /// Answers what the rank has sent. False if it had sent nothing.
  bool serve(int rank);
  std::vector<SpawnRequest> take_spawn_requests() { return std::exchange(spawn_requests_, {}); }
  /// Takes a status from waitpid(). False if the process is not one of these.
  bool note_status(pid_t process, int wait_status);
  void signal_all(int number) const;
  /// Returns once they are gone.
  void kill_all();

  bool any_running() const { return !running_.empty() || is_owner_working(); }
  /// Whether the remaining ranks cannot finish.
  bool is_doomed() const { return is_doomed_; }
  /// The first thing that went wrong.
  const std::optional<Failure> &failure() const { return failure_; }
  /// What each rank is doing, in lines.
  std::string report() const;

 private:
  struct Rank {
    FileDescriptor pmi;
    std::string program;
    std::string input{};
    std::vector<FileDescriptor> descriptors{};
    bool is_stopped = false;
    bool has_exited = false;
  };

  bool is_owner_working() const {
    return has_owner_ && !is_doomed_ && server_.client(0).stage != PmiServer::Stage::finalized;
  }
  void answer(int rank, std::string_view line);
  void judge_exit(int rank, int wait_status);
  void check_barrier();
  void record(int rank, int status, std::string_view what);
  void doom(int rank, int status, std::string_view what);
  std::vector<std::string> activities_of(int rank) const;

  PmiServer server_;
  std::unique_ptr<bootstrap::WaitBoard> board_;
  std::vector<Rank> ranks_;
  std::unordered_map<pid_t, int> running_;
  std::optional<int> first_to_exit_;
  std::optional<Failure> failure_;
  std::vector<SpawnRequest> spawn_requests_;
  bool has_owner_ = false;
  bool is_doomed_ = false;
};

/// "signal 11 (SIGSEGV, Segmentation fault)".
std::string name_signal(int number);

}  // namespace transom::launcher
