#pragma once

#include <memory>
#include <vector>

namespace transom::comm {

/// An ordered set of the job's ranks. Evenly spaced ranks, such as the world's, take no table.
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

 private:
  int size_ = 0;
  int first_ = 0;
  int stride_ = 1;
  std::vector<int> job_ranks_;
  /// Members in the order of their job ranks.
  std::vector<int> sorted_members_;
};

using GroupPtr = std::shared_ptr<const Group>;

GroupPtr make_group(std::vector<int> job_ranks);

/// From most alike to least.
enum class Likeness { identical, similar, unequal };

Likeness compare(const Group &a, const Group &b);
GroupPtr unite(const Group &a, const Group &b);
GroupPtr intersect(const Group &a, const Group &b);
GroupPtr subtract(const Group &a, const Group &b);

}  // namespace transom::comm
