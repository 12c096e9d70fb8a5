#include "rma/sync/active.hpp"

#include "rma/routes/route.hpp"
#include "transport/rdma.hpp"

namespace transom::rma {

void Active::barrier() {
  barrier_->wait([&] { return text("on ", members_.description()); });
}

void Active::fence() {
  // Between two ranks, the barrier's message follows the transfers on one ordered channel, so they
  // need no acknowledgement. Only a dynamic window can refuse them, and an adapter could pass them.
  const bool follows_transfers = members_.size == 2 && !members_.are_all_neighbours() &&
                                 members_.flavour != Flavour::dynamic &&
                                 !transport::rdma::may_have_adapter();
  outstanding_.flush_all_then(follows_transfers ? Completion::ordered : Completion::remote,
                              [&] { barrier(); });
}

void Active::translate(const comm::Group &group, std::vector<Target *> &targets) {
  targets.clear();
  for (int member = 0; member < group.size(); ++member) {
    const int rank = members_.group->rank_of(group.job_rank(member));
    if (rank < 0) {
      fail(ErrorClass::group, "member ", member, " of the group is not a rank of ",
           members_.description());
    }
    targets.push_back(&targets_.at(rank));
  }
}

// Posts are counted even under MPI_MODE_NOCHECK, so the counts agree whatever either side asserts.
void Active::post(const comm::Group &origins) {
  translate(origins, posted_);
  expected_completions_ += static_cast<std::uint32_t>(posted_.size());
  for (Target *origin : posted_) origin->route->signal(*origin, {Signal::Kind::post});
}

void Active::await_post(Target &target) {
  const std::atomic<std::uint32_t> &posts = target.route->posts_from(target);
  transport::wait_until([&] { return has_reached(posts, target.starts); },
                        [&] {
                          return text("on ", members_.description(),
                                      ", for MPI_Win_post by target ", target.rank);
                        },
                        [&] { return std::vector{members_.peer_of(target.rank)}; });
  target.claim = Claim::posted;
}

void Active::start(const comm::Group &targets, bool is_unchecked) {
  translate(targets, started_);
  const bool waits = members_.flavour == Flavour::shared || is_loaded_directly_;
  for (Target *target : started_) {
    const bool is_posted =
        has_reached(target->route->posts_from(*target), ++target->starts) || is_unchecked;
    target->claim = is_posted ? Claim::posted : Claim::awaiting_post;
    if (waits && !is_posted && target->rank != members_.rank) await_post(*target);
  }
}

void Active::complete() {
  outstanding_.hasten_all();
  for (Target *target : started_) {
    if (target->claim == Claim::awaiting_post) await_post(*target);
    target->claim = Claim::none;
    target->route->signal(*target, {Signal::Kind::complete});
  }
  outstanding_.flush_all(Completion::local);
}

void Active::await_completions() {
  transport::wait_until([&] { return has_all_completions(); },
                        [&] {
                          return text("on ", members_.description(), ", for MPI_Win_complete by ",
                                      expected_completions_ - members_.own_control().completions,
                                      " of ", posted_.size(), " origin(s)");
                        });
}

}  // namespace transom::rma
