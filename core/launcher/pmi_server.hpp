#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace transom::bootstrap {
class PmiMessage;
}

namespace transom::launcher {

/// What all the jobs of one mpiexec share.
struct Universe {
  struct Name {
    std::string port;
    int job;
  };

  int size = 0;
  std::map<std::string, Name, std::less<>> names{};
};

/// The launcher's side of PMI-1 for one job, as a state machine that does no input or output.
class PmiServer {
 public:
  enum class Stage { started, initialized, finalized };

  struct Client {
    int application = 0;
    Stage stage = Stage::started;
    bool is_in_barrier = false;
    int barriers_passed = 0;
    std::optional<int> abort_status;
  };

  struct Reply {
    int rank;
    std::string line;
  };

  /// Takes the application number of each rank.
  PmiServer(const std::vector<int> &applications, std::string process_mapping,
            std::shared_ptr<Universe> universe = std::make_shared<Universe>(), int job = 0);

  /// Fails if the line breaks the protocol.
  std::vector<Reply> handle(int rank, std::string_view line);

  const Client &client(int rank) const { return clients_[rank]; }
  int ranks_in_barrier() const { return ranks_in_barrier_; }

 private:
  std::string answer(Client &client, const bootstrap::PmiMessage &request);
  std::optional<std::string> answer_about_names(const bootstrap::PmiMessage &request);
  std::vector<Reply> enter_barrier(Client &client);

  std::shared_ptr<Universe> universe_;
  int job_;
  std::vector<Client> clients_;
  std::map<std::string, std::string, std::less<>> values_;
  int ranks_in_barrier_ = 0;
};

}  // namespace transom::launcher
