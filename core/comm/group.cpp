#include "comm/group.hpp"

#include <algorithm>
#include <numeric>

#include "transport/engine.hpp"

namespace transom::comm {
namespace {

void for_each_foreign(const Group &group, FunctionRef<void(int)> visit) {
  for (int member = 0; member < group.size(); ++member) {
    if (group.job_rank(member) >= transport::size()) visit(group.job_rank(member));
  }
}

/// Owns a group for an aliasing pointer.
class Keeper {
 public:
  explicit Keeper(GroupPtr group) : group_(std::move(group)) {}
  Keeper(const Keeper &) = delete;
  Keeper &operator=(const Keeper &) = delete;

  const Group &group() const { return *group_; }

 private:
  GroupPtr group_;
};

struct PinnedGroup : Keeper {
  explicit PinnedGroup(GroupPtr members) : Keeper(std::move(members)) {
    for_each_foreign(group(), [](int peer) { transport::pin_number(peer); });
  }
  ~PinnedGroup() {
    for_each_foreign(group(), [](int peer) { transport::unpin_number(peer); });
  }
};

struct ConnectedGroup : Keeper {
  explicit ConnectedGroup(GroupPtr members) : Keeper(std::move(members)) {
    const transport::EngineLock lock;
    for_each_foreign(group(), [](int peer) {
      if (transport::is_connected(peer)) return;
      fail(ErrorClass::group, "the group holds ", transport::describe(peer),
           ", with which this process no longer shares a communicator");
    });
    for_each_foreign(group(), [](int peer) { transport::hold_connection(peer); });
  }
  ~ConnectedGroup() {
    const transport::EngineLock lock;
    for_each_foreign(group(), [](int peer) { transport::release_connection(peer); });
  }
};

template <class Kind>
GroupPtr keep_as(GroupPtr group) {
  if (!group->has_foreign_members()) return group;
  const auto keeper = std::make_shared<Kind>(std::move(group));
  return {keeper, &keeper->group()};
}

/// Appends the members of `from` that are in `other`, or else those that are not.
void select(const Group &from, const Group &other, bool in_other, std::vector<int> &job_ranks) {
  for (int member = 0; member < from.size(); ++member) {
    const int job_rank = from.job_rank(member);
    if (other.contains(job_rank) == in_other) job_ranks.push_back(job_rank);
  }
}

}  // namespace

Group::Group(std::vector<int> job_ranks) : size_(static_cast<int>(job_ranks.size())) {
  if (size_ > 0) first_ = job_ranks[0];
  if (size_ > 1) stride_ = job_ranks[1] - first_;
  const auto is_uneven = [this](int a, int b) { return b - a != stride_; };
  if (std::adjacent_find(job_ranks.begin(), job_ranks.end(), is_uneven) == job_ranks.end()) return;

  job_ranks_ = std::move(job_ranks);
  sorted_members_.resize(size_);
  std::iota(sorted_members_.begin(), sorted_members_.end(), 0);
  std::sort(sorted_members_.begin(), sorted_members_.end(),
            [this](int a, int b) { return job_ranks_[a] < job_ranks_[b]; });
}

int Group::rank_of(int job_rank) const {
  if (job_ranks_.empty()) {
    int member = job_rank - first_;
    if (stride_ != 1) member = member % stride_ == 0 ? member / stride_ : -1;
    return member >= 0 && member < size_ ? member : -1;
  }
  const auto found =
      std::lower_bound(sorted_members_.begin(), sorted_members_.end(), job_rank,
                       [this](int member, int wanted) { return job_ranks_[member] < wanted; });
  return found != sorted_members_.end() && job_ranks_[*found] == job_rank ? *found : -1;
}

std::vector<int> Group::job_ranks() const {
  std::vector<int> all(size_);
  for (int member = 0; member < size_; ++member) all[member] = job_rank(member);
  return all;
}

bool Group::has_foreign_members() const {
  if (size_ == 0) return false;
  const int highest = job_ranks_.empty() ? std::max(first_, job_rank(size_ - 1))
                                         : job_ranks_[sorted_members_.back()];
  return highest >= transport::size();
}

GroupPtr make_group(std::vector<int> job_ranks) {
  return keep_as<PinnedGroup>(std::make_shared<const Group>(std::move(job_ranks)));
}

GroupPtr keep_connected(const GroupPtr &group) {
  // A new keeper for each duplicate must not hold a chain of the earlier ones.
  return group != nullptr ? keep_as<ConnectedGroup>(without_connections(group)) : nullptr;
}

GroupPtr without_connections(GroupPtr group) {
  return group->has_foreign_members() ? make_group(group->job_ranks()) : std::move(group);
}

Likeness compare(const Group &a, const Group &b) {
  if (a.size() != b.size()) return Likeness::unequal;
  Likeness likeness = Likeness::identical;
  for (int member = 0; member < a.size(); ++member) {
    if (a.job_rank(member) == b.job_rank(member)) continue;
    if (!b.contains(a.job_rank(member))) return Likeness::unequal;
    likeness = Likeness::similar;
  }
  return likeness;
}

GroupPtr unite(const Group &a, const Group &b) {
  std::vector<int> job_ranks = a.job_ranks();
  select(b, a, false, job_ranks);
  return make_group(std::move(job_ranks));
}

GroupPtr intersect(const Group &a, const Group &b) {
  std::vector<int> job_ranks;
  select(a, b, true, job_ranks);
  return make_group(std::move(job_ranks));
}

GroupPtr subtract(const Group &a, const Group &b) {
  std::vector<int> job_ranks;
  select(a, b, false, job_ranks);
  return make_group(std::move(job_ranks));
}

void require_disjoint(const Group &local, const Group &remote) {
  const GroupPtr shared = intersect(local, remote);
  if (shared->size() == 0) return;
  fail(ErrorClass::group, "the two groups of an intercommunicator must be disjoint, but ",
       transport::describe(shared->job_rank(0)), " is in both");
}

}  // namespace transom::comm
