#include "comm/constructors.hpp"

#include <algorithm>

#include "comm/algorithms.hpp"
#include "comm/linking.hpp"
#include "comm/protocol.hpp"
#include "transport/engine.hpp"

namespace transom::comm {
namespace {

template <class Value>
Buffer bytes_of(const Value &value) {
  return {&value, sizeof value};
}

template <class Value>
Buffer bytes_of(const std::vector<Value> &values) {
  return {values.data(), static_cast<std::int64_t>(values.size() * sizeof(Value))};
}

Team team_of(Collective &collective, const Group &group) {
  return {collective, group, group.rank_of(transport::rank())};
}

/// A context for processes that share no communicator, only a name.
class NamedContext {
 public:
  NamedContext(std::string_view name, const Group &group)
      : context_(derive_context(world_context, std::vector<int>(name.begin(), name.end()))) {
    for (int member = 0; member < group.size(); ++member) {
      const transport::ProcessName process = transport::name_of(group.job_rank(member));
      context_ = derive_context(context_ ^ process.job, std::array{static_cast<int>(process.rank)});
    }
  }
  NamedContext(const NamedContext &) = delete;
  NamedContext &operator=(const NamedContext &) = delete;
  ~NamedContext() {
    const transport::EngineLock lock;
    forget_if_idle(context_);
  }

  Context get() const { return context_; }

 private:
  Context context_;
};

CommunicatorPtr create_through(Collective &collective, const GroupPtr &group) {
  Context context = new_context();
  collective.run(algorithms::broadcast(team_of(collective, *group), bytes_of(context), 0));
  return std::make_shared<Communicator>(group, context);
}

struct Choice {
  std::int64_t colour;
  std::int64_t key;
  /// The first member's becomes that of all the new communicators, which share no process.
  Context context;
};

/// No colour could say this, since each process numbers hosts and other jobs in its own way.
bool is_kin(int peer, Kinship kinship) {
  if (kinship == Kinship::host) return transport::is_on_this_host(peer);
  if (kinship == Kinship::job) return peer < transport::size();
  return kinship == Kinship::none || peer == transport::rank();
}

GroupPtr group_of_colour(const Group &parent, const std::vector<Choice> &choices,
                         std::int64_t colour, Kinship kinship) {
  std::vector<int> members;
  for (int member = 0; member < parent.size(); ++member) {
    if (choices[member].colour == colour && is_kin(parent.job_rank(member), kinship))
      members.push_back(member);
  }
  std::stable_sort(members.begin(), members.end(),
                   [&](int a, int b) { return choices[a].key < choices[b].key; });
  for (int &member : members) member = parent.job_rank(member);
  return make_group(std::move(members));
}

Routine swap_with(Collective &bridge, int peer, Buffer ours, Buffer theirs) {
  bridge.send(peer, ours);
  bridge.receive(peer, theirs);
  co_await bridge.round();
}

/// The leaders swap what they know on `bridge`, and each tells its own team.
class Leaders {
 public:
  Leaders(Team local, int leader, Collective *bridge, int remote_leader)
      : local_(local), leader_(leader), bridge_(bridge), remote_leader_(remote_leader) {}

  void swap(const Buffer &ours, const Buffer &theirs) const {
    if (local_.rank() == leader_) bridge_->run(swap_with(*bridge_, remote_leader_, ours, theirs));
    tell_team(theirs);
  }

  Context agree_on_context() const {
    Context ours = new_context();
    Context theirs = 0;
    tell_team(bytes_of(ours));
    swap(bytes_of(ours), bytes_of(theirs));
    return std::min(ours, theirs);
  }

 private:
  void tell_team(const Buffer &data) const {
    local_.collective().run(algorithms::broadcast(local_, data, leader_));
  }

  Team local_;
  int leader_;
  Collective *bridge_;
  int remote_leader_;
};

/// Orders processes alike everywhere, as their numbers in this process do not.
transport::ProcessName first_name_in(const Group &group) {
  return transport::name_of(group.job_rank(0));
}

}  // namespace

CommunicatorPtr begin_duplicate(const Communicator &parent) {
  auto child = std::make_shared<Communicator>(parent.group(), new_context(), parent.remote_group());
  child->topology = parent.topology;
  return child;
}

Routine finish_duplicate(Scope parent, Communicator &child) {
  Context ours = child.context(Traffic::point_to_point);
  Context theirs = ours;
  co_await algorithms::broadcast(parent.local(), bytes_of(ours), 0);
  if (child.is_inter()) co_await swap_sides(parent, bytes_of(ours), bytes_of(theirs));
  child.set_context(child.is_inter() ? std::min(ours, theirs) : ours);
}

CommunicatorPtr duplicate(Communicator &parent) {
  CommunicatorPtr child = begin_duplicate(parent);
  Collective collective(parent);
  collective.run(finish_duplicate({collective, parent}, *child));
  return child;
}

CommunicatorPtr split(Communicator &parent, std::int64_t colour, int key, Kinship kinship) {
  Collective collective(parent);
  const Scope scope{collective, parent};
  const Choice mine{colour, key, new_context()};
  std::vector<Choice> ours(parent.size());
  std::vector<Choice> theirs(parent.is_inter() ? parent.peers().size() : 0);
  collective.run(
      algorithms::allgather(scope.local(), bytes_of(mine), Blocks::adjacent(bytes_of(ours[0]))));
  if (parent.is_inter()) collective.run(swap_sides(scope, bytes_of(ours), bytes_of(theirs)));
  if (colour < 0) return nullptr;

  GroupPtr group = group_of_colour(*parent.group(), ours, colour, kinship);
  if (!parent.is_inter()) return std::make_shared<Communicator>(group, ours[0].context);
  GroupPtr remote = group_of_colour(parent.peers(), theirs, colour, kinship);
  if (remote->size() == 0) return nullptr;
  return std::make_shared<Communicator>(group, std::min(ours[0].context, theirs[0].context),
                                        remote);
}

CommunicatorPtr create(Communicator &parent, const GroupPtr &group) {
  const int rank = group->rank_of(transport::rank());
  if (parent.is_inter()) return split(parent, rank < 0 ? -1 : 0, rank);
  Collective collective(parent);
  return rank < 0 ? nullptr : create_through(collective, group);
}

CommunicatorPtr create_among(Communicator &parent, const GroupPtr &group, int tag) {
  if (!group->contains(transport::rank())) return nullptr;
  Collective collective(&parent, parent.context(Traffic::subgroup), tag);
  return create_through(collective, group);
}

CommunicatorPtr create_among(const GroupPtr &group, std::string_view tag) {
  if (!group->contains(transport::rank())) return nullptr;
  const GroupPtr connected = keep_connected(group);
  const NamedContext context(tag, *group);
  Collective collective(nullptr, context.get(), 0);
  return create_through(collective, group);
}

CommunicatorPtr connect(Communicator &local, int local_leader, Communicator *bridge,
                        int remote_leader, int tag) {
  Collective within(local);
  std::optional<Collective> across;
  if (local.rank() == local_leader) {
    across.emplace(bridge, bridge->context(Traffic::bridge), tag);
    remote_leader = bridge->peers().job_rank(remote_leader);
  }
  const Leaders leaders(team_of(within, *local.group()), local_leader, across ? &*across : nullptr,
                        remote_leader);
  struct Side {
    /// Zero if the members are of several jobs.
    std::uint64_t job;
    std::int64_t size;
  };
  const Side own_side{local.group()->has_foreign_members() ? 0 : transport::job_id(), local.size()};
  Side other_side{};
  leaders.swap(bytes_of(own_side), bytes_of(other_side));
  if (own_side.job == 0 || own_side.job != other_side.job) {
    return link(local, local_leader, [&](const std::string &ours) {
      std::size_t length = 0;
      across->run(swap_with(*across, remote_leader, bytes_of(ours.size()), bytes_of(length)));
      std::string theirs(length, '\0');
      across->run(swap_with(*across, remote_leader, {ours.data(), std::ssize(ours)},
                            {theirs.data(), std::ssize(theirs)}));
      return theirs;
    });
  }
  const std::vector<int> ours = local.group()->job_ranks();
  const std::int64_t remote_size = other_side.size;
  if (remote_size < 1 || remote_size > transport::size())
    fail(ErrorClass::internal, "the remote leader has a group of ", remote_size, " ranks");
  std::vector<int> theirs(remote_size);
  leaders.swap(bytes_of(ours), bytes_of(theirs));
  const GroupPtr remote = make_group(std::move(theirs));
  require_disjoint(*local.group(), *remote);
  return std::make_shared<Communicator>(local.group(), leaders.agree_on_context(), remote);
}

CommunicatorPtr connect(const GroupPtr &local, int local_leader, const GroupPtr &remote,
                        int remote_leader, std::string_view tag) {
  require_disjoint(*local, *remote);
  const bool is_local_first = first_name_in(*local) < first_name_in(*remote);
  const GroupPtr both =
      keep_connected(is_local_first ? unite(*local, *remote) : unite(*remote, *local));
  const NamedContext context(tag, *both);
  Collective collective(nullptr, context.get(), 1);
  const Leaders leaders(team_of(collective, *local), local_leader, &collective,
                        remote->job_rank(remote_leader));
  return std::make_shared<Communicator>(local, leaders.agree_on_context(), remote);
}

CommunicatorPtr merge(Communicator &inter, bool high) {
  Collective collective(inter);
  const Scope scope{collective, inter};
  const Group &local = *inter.group();
  // The side with the lower choice comes first.
  Choice ours{high ? 1 : 0, 0, new_context()};
  Choice theirs{};
  collective.run(algorithms::broadcast(scope.local(), bytes_of(ours), 0));
  collective.run(swap_sides(scope, bytes_of(ours), bytes_of(theirs)));
  const bool is_first = std::pair(ours.colour, first_name_in(local)) <
                        std::pair(theirs.colour, first_name_in(inter.peers()));
  return std::make_shared<Communicator>(
      is_first ? unite(local, inter.peers()) : unite(inter.peers(), local),
      std::min(ours.context, theirs.context));
}

}  // namespace transom::comm
