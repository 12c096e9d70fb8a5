#include "api/groups.hpp"

#include "c/groups/group_object.hpp"
#include "transport/engine.hpp"

namespace transom::shim {
namespace {

void require_member(const comm::Group &group, MPI_Count rank, const char *parameter, int index) {
  if (rank < 0 || rank >= group.size()) {
    fail(ErrorClass::rank, parameter, "[", index, "] names rank ", rank, ", but the group has ",
         group.size(), " members");
  }
}

/// Members that the program lists, each at most once.
class Selection {
 public:
  explicit Selection(const GroupObject &from) : from_(from), is_listed_(from.group->size()) {}

  Selection &add_ranks(int n, const int ranks[]) {
    for (int index = 0; index < n; ++index) add(ranks[index], "ranks", index);
    return *this;
  }

  Selection &add_ranges(int n, const int ranges[][3]) {
    for (int index = 0; index < n; ++index) {
      const auto [first, last, stride] = ranges[index];
      if (stride == 0 || (stride > 0 ? last < first : last > first)) {
        fail(ErrorClass::argument, "ranges[", index, "] cannot get from ", first, " to ", last,
             " in steps of ", stride);
      }
      for (MPI_Count rank = first; stride > 0 ? rank <= last : rank >= last; rank += stride) {
        add(rank, "ranges", index);
      }
    }
    return *this;
  }

  MPI_Group listed() { return publish(std::move(job_ranks_)); }

  MPI_Group unlisted() const {
    std::vector<int> rest;
    for (int rank = 0; rank < from_.group->size(); ++rank) {
      if (!is_listed_[rank]) rest.push_back(from_.group->job_rank(rank));
    }
    return publish(std::move(rest));
  }

 private:
  void add(MPI_Count rank, const char *parameter, int index) {
    require_member(*from_.group, rank, parameter, index);
    if (is_listed_[rank])
      fail(ErrorClass::rank, parameter, "[", index, "] names rank ", rank, " a second time");
    is_listed_[rank] = true;
    job_ranks_.push_back(from_.group->job_rank(static_cast<int>(rank)));
  }

  MPI_Group publish(std::vector<int> job_ranks) const {
    return publish_group(comm::make_group(std::move(job_ranks)), from_.session_buffer);
  }

  const GroupObject &from_;
  std::vector<bool> is_listed_;
  std::vector<int> job_ranks_;
};

int defined_or_not(int rank) { return rank >= 0 ? rank : MPI_UNDEFINED; }

}  // namespace

MPI_Group publish_group(comm::GroupPtr group, SessionBuffer session_buffer) {
  if (group->size() == 0) return MPI_GROUP_EMPTY;
  return publish<MPI_Group>(std::make_shared<GroupObject>(
      GroupObject{comm::without_connections(std::move(group)), std::move(session_buffer)}));
}

void publish_predefined_groups() {
  publish_predefined(MPI_GROUP_EMPTY,
                     std::make_shared<GroupObject>(GroupObject{comm::make_group({}), nullptr}));
}

void group_size(GroupObject &group, int *size) { *size = group.group->size(); }

void group_rank(GroupObject &group, int *rank) {
  *rank = defined_or_not(group.group->rank_of(transport::rank()));
}

void group_translate_ranks(GroupObject &group1, int n, const int ranks1[], GroupObject &group2,
                           int ranks2[]) {
  for (int index = 0; index < n; ++index) {
    if (ranks1[index] != MPI_PROC_NULL)
      require_member(*group1.group, ranks1[index], "ranks1", index);
  }
  for (int index = 0; index < n; ++index) {
    const int rank = ranks1[index];
    ranks2[index] = rank == MPI_PROC_NULL
                        ? MPI_PROC_NULL
                        : defined_or_not(group2.group->rank_of(group1.group->job_rank(rank)));
  }
}

void group_compare(GroupObject &group1, GroupObject &group2, int *result) {
  const comm::Likeness likeness = comm::compare(*group1.group, *group2.group);
  *result = likeness == comm::Likeness::identical ? MPI_IDENT
            : likeness == comm::Likeness::similar ? MPI_SIMILAR
                                                  : MPI_UNEQUAL;
}

void group_union(GroupObject &group1, GroupObject &group2, MPI_Group *newgroup) {
  *newgroup = publish_group(comm::unite(*group1.group, *group2.group),
                            group1.session_buffer ? group1.session_buffer : group2.session_buffer);
}

void group_intersection(GroupObject &group1, GroupObject &group2, MPI_Group *newgroup) {
  *newgroup = publish_group(comm::intersect(*group1.group, *group2.group), group1.session_buffer);
}

void group_difference(GroupObject &group1, GroupObject &group2, MPI_Group *newgroup) {
  *newgroup = publish_group(comm::subtract(*group1.group, *group2.group), group1.session_buffer);
}

void group_incl(GroupObject &group, int n, const int ranks[], MPI_Group *newgroup) {
  *newgroup = Selection(group).add_ranks(n, ranks).listed();
}

void group_excl(GroupObject &group, int n, const int ranks[], MPI_Group *newgroup) {
  *newgroup = Selection(group).add_ranks(n, ranks).unlisted();
}

void group_range_incl(GroupObject &group, int n, int ranges[][3], MPI_Group *newgroup) {
  *newgroup = Selection(group).add_ranges(n, ranges).listed();
}

void group_range_excl(GroupObject &group, int n, int ranges[][3], MPI_Group *newgroup) {
  *newgroup = Selection(group).add_ranges(n, ranges).unlisted();
}

void group_free(MPI_Group *group) {
  lookup(*group, "group");
  // Constructors return MPI_GROUP_EMPTY, and programs free whatever they were given.
  if (*group == MPI_GROUP_EMPTY) {
    *group = MPI_GROUP_NULL;
  } else {
    retire(group);
  }
}

}  // namespace transom::shim
