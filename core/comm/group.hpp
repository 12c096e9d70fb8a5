#pragma once

#include <memory>
#include <vector>

namespace transom::comm {

/// An ordered set of processes. A job rank is a peer of the transport, which may be a process of
/// another job. Evenly spaced ranks, such as the world's, take no table.
class Group {
 public:
  Group() = default;
  /// The job ranks first, first + 1 and so on.
  Group(int first, int size) : size_(size), first_(first) {}
  /// The job ranks must differ from each other.
  explicit Group(std::vector<int> job_ranks);

  int size() const { return size_; }
  int job_rank(int member) const {
    return job_ranks_.empty() ? first_ + member * stride_ : job_ranks_[member];
  }
  /// Negative if that rank of the job is not a member.
  int rank_of(int job_rank) const;
  bool contains(int job_rank) const { return rank_of(job_rank) >= 0; }
  std::vector<int> job_ranks() const;
  bool has_foreign_members() const;

 private:
  int size_ = 0;
  int first_ = 0;
  int stride_ = 1;
  std::vector<int> job_ranks_;
  /// Members in the order of their job ranks.
  std::vector<int> sorted_members_;
};

using GroupPtr = std::shared_ptr<const Group>;

/// The numbers of foreign members keep their meaning for as long as the group lives.
GroupPtr make_group(std::vector<int> job_ranks);
/// The same group, whose foreign members stay connected while any copy of the pointer lives. Fails
/// if one has been disconnected. The last copy must go without the engine lock.
GroupPtr keep_connected(const GroupPtr &group);
/// The same members, without keeping them connected.
GroupPtr without_connections(GroupPtr group);

/// From most alike to least.
enum class Likeness { identical, similar, unequal };

Likeness compare(const Group &a, const Group &b);
GroupPtr unite(const Group &a, const Group &b);
GroupPtr intersect(const Group &a, const Group &b);
GroupPtr subtract(const Group &a, const Group &b);
/// For the two groups of an intercommunicator.
void require_disjoint(const Group &local, const Group &remote);

}  // namespace transom::comm
