#include "launcher/pmi_server.hpp"

#include "base/error.hpp"
#include "bootstrap/pmi_message.hpp"
#include "bootstrap/process_mapping.hpp"

namespace transom::launcher {

PmiServer::PmiServer(const std::vector<int> &applications, std::string process_mapping,
                     std::shared_ptr<Universe> universe, int job)
    : universe_(std::move(universe)), job_(job) {
  for (const int application : applications) clients_.emplace_back().application = application;
  values_.emplace(bootstrap::process_mapping_key, std::move(process_mapping));
}

std::vector<PmiServer::Reply> PmiServer::handle(int rank, std::string_view line) {
  const bootstrap::PmiMessage request(line);
  Client &client = clients_[rank];
  if (request.command() == "abort") {
    client.abort_status = request.find("exitcode") ? request.integer("exitcode") : 1;
    return {};
  }
  if (client.is_in_barrier) {
    fail(ErrorClass::other, "it sent '", request.command(), "' from inside a barrier");
  }
  if (request.command() == "barrier_in") return enter_barrier(client);
  return {{rank, answer(client, request) + '\n'}};
}

std::string PmiServer::answer(Client &client, const bootstrap::PmiMessage &request) {
  const std::string_view command = request.command();
  if (command == "init") {
    const bool is_known = request.integer("pmi_version") == 1;
    if (is_known) {
      if (client.stage == Stage::initialized) {
        fail(ErrorClass::other, "it started a second MPI program before the first had finalized");
      }
      // A script may run several programs, one after another.
      client.stage = Stage::initialized;
      client.barriers_passed = 0;
    }
    return text("cmd=response_to_init pmi_version=1 pmi_subversion=1 rc=", is_known ? 0 : -1);
  }
  if (command == "put") {
    values_[std::string(request.field("key"))] = request.field("value");
    return "cmd=put_result rc=0";
  }
  if (command == "get") {
    const auto found = values_.find(request.field("key"));
    if (found == values_.end()) return "cmd=get_result rc=-1 msg=key_not_found";
    return text("cmd=get_result rc=0 value=", found->second);
  }
  if (command == "finalize") {
    client.stage = Stage::finalized;
    return "cmd=finalize_ack rc=0";
  }
  if (command == "get_maxes") return "cmd=maxes rc=0 kvsname_max=256 keylen_max=64 vallen_max=1024";
  if (command == "get_appnum") return text("cmd=appnum rc=0 appnum=", client.application);
  if (command == "get_my_kvsname") return "cmd=my_kvsname rc=0 kvsname=transom";
  if (command == "get_universe_size") return text("cmd=universe_size rc=0 size=", universe_->size);
  if (auto reply = answer_about_names(request)) return std::move(*reply);
  fail(ErrorClass::other, "it sent the PMI command '", command, "', which mpiexec does not serve");
}

std::optional<std::string> PmiServer::answer_about_names(const bootstrap::PmiMessage &request) {
  auto &names = universe_->names;
  if (request.command() == "publish_name") {
    const Universe::Name name{std::string(request.field("port")), job_};
    const bool is_new = names.emplace(request.field("service"), name).second;
    return text("cmd=publish_result rc=", is_new ? 0 : 1);
  }
  if (request.command() == "lookup_name") {
    const auto found = names.find(request.field("service"));
    if (found == names.end()) return "cmd=lookup_result rc=1";
    return text("cmd=lookup_result rc=0 port=", found->second.port);
  }
  if (request.command() == "unpublish_name") {
    const bool was_known = names.erase(std::string(request.field("service"))) != 0;
    return text("cmd=unpublish_result rc=", was_known ? 0 : 1);
  }
  return std::nullopt;
}

std::vector<PmiServer::Reply> PmiServer::enter_barrier(Client &client) {
  client.is_in_barrier = true;
  if (++ranks_in_barrier_ < std::ssize(clients_)) return {};
  ranks_in_barrier_ = 0;
  std::vector<Reply> replies;
  for (Client &waiter : clients_) {
    waiter.is_in_barrier = false;
    ++waiter.barriers_passed;
    replies.push_back({static_cast<int>(replies.size()), "cmd=barrier_out rc=0\n"});
  }
  return replies;
}

}  // namespace transom::launcher
