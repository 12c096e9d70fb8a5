// Active-target epochs: fence, and post, start, complete and wait.
#include <algorithm>

#include "rma/window.hpp"

namespace transom::rma {

using transport::EngineLock;
using transport::Urgency;

/// A dissemination barrier among the first ranks of the hosts.
void Window::barrier_between_hosts() {
  const std::size_t count = host_leaders_.size();
  const std::size_t position =
      std::lower_bound(host_leaders_.begin(), host_leaders_.end(), rank_) - host_leaders_.begin();
  for (int round = 0; (std::size_t{1} << round) < count; ++round) {
    {
      const EngineLock lock;
      address_of(host_leaders_[(position + (std::size_t{1} << round)) % count])
          .send({.verb = Verb::barrier, .index = round}, Urgency::urgent);
    }
    const int sender = host_leaders_[(position + count - (std::size_t{1} << round)) % count];
    transport::wait_until([&] { return has_reached(control_->barrier_rounds[round], barriers_); },
                          [&] { return text("on ", description(), ", for ranks on other hosts"); },
                          [&] { return std::vector{targets_[sender].peer}; });
  }
}

void Window::barrier() {
  Control &meeting = *targets_[neighbours_.front()].control;
  const auto count = static_cast<std::uint32_t>(neighbours_.size());
  const std::uint32_t everyone = ++barriers_ * count;
  const auto wake_neighbours = [&] {
    for (const int rank : neighbours_) transport::wake(targets_[rank].peer);
  };
  const auto subject = [&] {
    const auto missing = static_cast<std::int32_t>(everyone - meeting.arrivals);
    return missing <= 0
               ? text("on ", description(), ", for ranks on other hosts")
               : text("on ", description(), ", for ", missing, " more of its ", size_, " ranks");
  };
  // No rank of a host can leave before all have arrived. The first one looks after the others.
  const auto needed = [&] {
    std::vector<int> peers;
    for (const int rank : neighbours_) {
      if (rank == neighbours_.front() || rank_ == neighbours_.front())
        peers.push_back(targets_[rank].peer);
    }
    return peers;
  };

  if (++meeting.arrivals == everyone) wake_neighbours();
  if (host_leaders_.size() > 1 && neighbours_.front() != rank_) {
    return transport::wait_until([&] { return has_reached(meeting.releases, barriers_); }, subject,
                                 needed);
  }
  transport::wait_until([&] { return has_reached(meeting.arrivals, everyone); }, subject, needed);
  if (host_leaders_.size() == 1) return;
  barrier_between_hosts();
  ++meeting.releases;
  wake_neighbours();
}

void Window::fence(bool is_last) {
  if (epoch_ != Epoch::fence) require_no_access_epoch("have a fence");
  if (is_exposed_) {
    fail(ErrorClass::rma_sync, description(),
         " cannot have a fence between MPI_Win_post and MPI_Win_wait");
  }
  finish_all_messages_then([&] {
    barrier();
    epoch_ = is_last ? Epoch::none : Epoch::after_fence;
  });
}

void Window::translate(const comm::Group &group, std::vector<int> &ranks) const {
  ranks.clear();
  for (int member = 0; member < group.size(); ++member) {
    ranks.push_back(group_->rank_of(group.job_rank(member)));
    if (ranks.back() < 0) {
      fail(ErrorClass::group, "member ", member, " of the group is not a rank of ", description());
    }
  }
}

// Posts are counted even under MPI_MODE_NOCHECK, so the counts agree whatever either side asserts.
void Window::post(const comm::Group &origins) {
  if (is_exposed_) {
    fail(ErrorClass::rma_sync, description(), " is exposed already: MPI_Win_wait must come first");
  }
  translate(origins, posted_);
  is_exposed_ = true;
  expected_completions_ += static_cast<std::uint32_t>(posted_.size());
  for (const int rank : posted_) {
    if (Control *control = targets_[rank].control) {
      ++control->posts_from(rank_);
      transport::wake(targets_[rank].peer);
    } else {
      const EngineLock lock;
      address_of(rank).send({.verb = Verb::post}, Urgency::urgent);
    }
  }
}

void Window::await_post(int rank) {
  Target &target = targets_[rank];
  transport::wait_until(
      [&] { return has_reached(control_->posts_from(rank), target.starts); },
      [&] { return text("on ", description(), ", for MPI_Win_post by target ", rank); },
      [&] { return std::vector{target.peer}; });
  target.claim = Claim::posted;
}

void Window::start(const comm::Group &targets, bool is_unchecked) {
  require_no_access_epoch("start an epoch");
  translate(targets, started_);
  epoch_ = Epoch::start;
  // Otherwise the first transfer to each target waits, so that an early target is not held up.
  const bool waits = flavour_ == Flavour::shared || is_loaded_directly_;
  for (const int rank : started_) {
    Target &target = targets_[rank];
    const bool is_posted = has_reached(control_->posts_from(rank), ++target.starts);
    target.claim = is_posted || is_unchecked ? Claim::posted : Claim::awaiting_post;
    if (waits && rank != rank_ && target.claim == Claim::awaiting_post) await_post(rank);
  }
}

void Window::complete() {
  if (epoch_ != Epoch::start) {
    fail(ErrorClass::rma_sync, description(), " has no epoch of MPI_Win_start: ", describe_epoch());
  }
  for (const int rank : started_) {
    Target &target = targets_[rank];
    if (target.claim == Claim::awaiting_post) await_post(rank);
    target.claim = Claim::none;
    if (target.control == nullptr || target.is_messaging.load(std::memory_order_acquire)) {
      send_after_reads(rank, [](Link &link) { link.send_complete(); });
    } else {
      ++target.control->completions;
      transport::wake(target.peer);
    }
  }
  epoch_ = Epoch::none;
  finish_all_messages(Completion::local);
}

bool Window::test() {
  if (!is_exposed_) {
    fail(ErrorClass::rma_sync, description(),
         " has no exposure epoch: MPI_Win_post must come first");
  }
  if (!has_reached(control_->completions, expected_completions_)) {
    transport::poll();
    return false;
  }
  is_exposed_ = false;
  return true;
}

void Window::wait() {
  if (is_exposed_) {
    transport::wait_until([&] { return has_reached(control_->completions, expected_completions_); },
                          [&] {
                            return text("on ", description(), ", for MPI_Win_complete by ",
                                        expected_completions_ - control_->completions, " of ",
                                        posted_.size(), " origin(s)");
                          });
  }
  test();
}

}  // namespace transom::rma
