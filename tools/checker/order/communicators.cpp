#include "tools/checker/order/communicators.hpp"

#include <algorithm>
#include <unordered_map>

#include "tools/ranks.hpp"

namespace transom::checker {
namespace {

struct Communicators {
  std::unordered_map<MPI_Comm, Shared<Communicator>> live;
  /// Stands for the parent of those that have no common one.
  Communicator nobody;
};
Lasting<Communicators> communicators;

/// Zero if some belong to another job.
std::uint64_t digest_of(const std::vector<int> &ranks) {
  if (std::ranges::any_of(ranks, [](int rank) { return rank < 0; })) return 0;
  std::uint64_t digest = 0;
  for (const int rank : ranks) digest = mix(digest, rank);
  return digest | 1;
}

}  // namespace

Shared<Communicator> find_communicator(MPI_Comm comm) {
  const auto found = communicators->live.find(comm);
  return found != communicators->live.end() ? found->second : Shared<Communicator>();
}

void add_predefined_communicators() {
  add_communicator(MPI_COMM_WORLD, MPI_COMM_NULL, false);
  add_communicator(MPI_COMM_SELF, MPI_COMM_NULL, false);
}

/// All members make the children of one parent in the same order, so they agree on an identity
/// without a message.
void add_communicator(MPI_Comm comm, MPI_Comm parent, bool is_copy) {
  const MPI_Comm model = is_copy ? parent : comm;
  Communicator made{.peers = tools::peers_of(model)};
  int is_inter = 0;
  MPI_Group group = MPI_GROUP_NULL;
  PMPI_Comm_test_inter(model, &is_inter);
  PMPI_Comm_rank(model, &made.rank);
  PMPI_Comm_group(model, &group);
  made.is_inter = is_inter != 0;
  const std::uint64_t local = digest_of(tools::world_ranks_of(group));
  const std::uint64_t remote = digest_of(made.peers);
  if (local == 0 || remote == 0) return;

  const Guard guard;
  const Shared<Communicator> known = find_communicator(parent);
  Communicator &common =
      known && (known->is_inter || !made.is_inter) ? *known : communicators->nobody;
  const std::uint64_t members = local + remote;
  made.identity = mix(common.identity, members, common.children[members]++);
  made.lanes = job_size;
  communicators->live.insert_or_assign(comm, Shared<Communicator>::make(std::move(made)));
}

std::uint64_t identity_of(MPI_Comm comm) {
  const Guard guard;
  const Shared<Communicator> known = find_communicator(comm);
  return known ? known->identity : 0;
}

void remove_communicator(MPI_Comm comm, std::uint64_t identity) {
  const Guard guard;
  const Shared<Communicator> known = find_communicator(comm);
  if (known && known->identity == identity) communicators->live.erase(comm);
}

}  // namespace transom::checker
