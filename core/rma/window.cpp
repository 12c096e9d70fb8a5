#include "rma/window.hpp"

#include "base/counters.hpp"
#include "transport/key_renewal.hpp"

namespace transom::rma {

using transport::EngineLock;

Window::Window(comm::Communicator &communicator, WindowSpec spec)
    : Window(Builder(communicator, std::move(spec))) {}

Window::Window(Builder &&builder)
    : members_(builder.members),
      memory_(builder.memory),
      exposure_(std::move(builder.exposure)),
      outstanding_(members_),
      bounds_(*members_, *exposure_, outstanding_),
      messaged_(bounds_, outstanding_),
      mapped_(*members_, bounds_, outstanding_, messaged_),
      rdma_(*members_, bounds_, outstanding_, messaged_),
      targets_(*members_, mapped_, rdma_),
      epochs_([this] { return members_->description(); },
              [this] { return targets_.find_locked(); }),
      own_rank_(members_->rank),
      is_marked_(builder.is_marked_anywhere()),
      passive_(members_, targets_, outstanding_),
      active_(*members_, targets_, outstanding_),
      notifications_(*members_, outstanding_, active_),
      inbox_(*members_, *exposure_, targets_, outstanding_, notifications_.own_counters()) {
  atomicity_ = builder.finish();
  active_.set_barrier(builder.make_barrier());
  counters::windows.add();
}

void Window::close() {
  if (std::exchange(is_closed_, true)) return;
  inbox_.end_renewals();
  const Members &members = *members_;
  if (memory_.use_count() > 1) memory_->lease_what_others_own(members);
  outstanding_.flush_all_then(Completion::remote, [&] {
    active_.barrier();
    if (members.own_index == 0) {
      memory_->expected_departures = static_cast<std::uint32_t>(members.neighbours.size() - 1);
    } else {
      ++members.neighbours.front().control->departures;
    }
  });
}

void Window::abandon() {
  inbox_.end_renewals();
  // Another rank may be waiting for one of this rank's locks.
  std::optional<Error> ignored;
  if (epochs_.is_all_locked()) attempt(ignored, [&] { unlock_all(); });
  while (const std::optional<int> locked = targets_.find_locked()) {
    ignored.reset();
    attempt(ignored, [&] { unlock(*locked); });
  }
  attempt(ignored, [&] { outstanding_.flush_all(Completion::remote); });
}

[[gnu::flatten]] void Window::attach(const void *address, std::int64_t size) {
  const EngineLock lock;
  exposure_->attach(address, size);
}

[[gnu::flatten]] void Window::detach(const void *address) {
  {
    const EngineLock lock;
    exposure_->detach(address);
    inbox_.note_detach(static_cast<std::int64_t>(address_of(address)));
  }
  inbox_.await_keys();
  memory::return_unused_pages();
}

RouteReport Window::report_route() {
  const EngineLock lock;
  RouteReport report = exposure_->report();
  if (members_->are_all_neighbours()) return report;
  if (members_->neighbours.size() == 1)
    return {Region::Mapped::none, "no other rank shares memory with this one"};
  if (report.mapped == Region::Mapped::all) report.mapped = Region::Mapped::part;
  report.reason += "; the ranks of other hosts use the network";
  return report;
}

[[gnu::flatten]] Segment Window::shared_segment(int rank) {
  const Members &members = *members_;
  if (rank == no_process) {
    // The lowest rank with any memory, whether or not it is in reach.
    rank = 0;
    while (rank < members.size && members.shapes[rank].size == 0) ++rank;
    if (rank == members.size) rank = 0;
  }
  members.check_rank(rank);
  const auto [size, unit] = members.shapes[rank];
  if (rank == members.rank) return {members.base, size, unit};
  std::byte *base = memory_->reach(members, rank);
  if (base == nullptr) return {nullptr, 0, unit};
  active_.note_direct_loads();
  return {base, size, unit};
}

void Window::prepare_access(Target &target, const Transfer &transfer, const Place &place) {
  if (target.claim == Claim::awaiting_post) {
    // A fault must not wait for a post that may never come. But an attach may precede that post.
    if (flavour() != Flavour::dynamic) bounds_.check(target, transfer, place);
    active_.await_post(target);
  } else if (epochs_.needs_lock(target.claim)) {
    passive_.lock_on_first_use(target);
  }
}

[[gnu::always_inline]] inline RequestPtr Window::issue(Target &target, const Transfer &transfer,
                                                       Purpose purpose) {
  transfer.check();
  epochs_.check_transfer(target.rank, target.claim);
  transport::renew_keys();
  RequestPtr request;
  if (!transfer.is_empty()) {
    const Place place = place_of(transfer, target.unit);
    prepare_access(target, transfer, place);
    request = transfer.is_atomic() && leaves_to_adapter(*transfer.target_type)
                  ? rdma_.issue_atomics(target, transfer, place, purpose)
                  : target.route->issue(target, transfer, place, purpose);
  }
  epochs_.note_transfer();
  return request;
}

[[gnu::flatten]] RequestPtr Window::issue(const Transfer &transfer, bool wants_request) {
  if (transfer.rank == no_process) return nullptr;
  return issue(targets_.at(transfer.rank), transfer, {.wants_request = wants_request});
}

RequestPtr Window::issue_and_notify(const Transfer &transfer, int index, bool wants_request) {
  if (transfer.rank == no_process) return nullptr;
  Target &target = targets_.at(transfer.rank);
  epochs_.check_notified_transfer(target.rank, target.claim);
  notifications_.check_index(target.rank, index);
  RequestPtr request = issue(target, transfer, {wants_request, true});
  if (epochs_.needs_lock(target.claim)) passive_.lock_on_first_use(target);
  notifications_.notify(target, transfer, index);
  return request;
}

void Window::flush(int rank, Completion completion) {
  if (rank == no_process) return;
  Target &target = targets_.at(rank);
  epochs_.check_flush(rank, target.claim);
  outstanding_.flush(target, completion);
  finish_mapped(completion);
}

void Window::flush_all(Completion completion) {
  epochs_.check_flush_all();
  outstanding_.flush_all(completion);
  finish_mapped(completion);
}

void Window::sync() {
  transport::renew_keys();
  // Programs call this in a loop until another rank's put arrives.
  this_thread.quick_flushes = UINT8_MAX;
  transport::poll();
  full_fence();
}

void Window::lock(LockKind kind, int rank, bool is_unchecked) {
  if (rank == no_process) return;
  Target &target = targets_.at(rank);
  epochs_.check_lock(rank, target.claim, is_unchecked);
  passive_.lock(target, kind, is_unchecked);
  epochs_.note_lock();
}

void Window::unlock(int rank) {
  if (rank == no_process) return;
  Target &target = targets_.at(rank);
  epochs_.check_unlock(rank, target.claim);
  transport::renew_keys();
  passive_.unlock(target);
}

void Window::lock_all(bool is_unchecked) {
  epochs_.check_lock_all(is_unchecked);
  if (!is_unchecked) passive_.lock_all();
  epochs_.note_lock_all(is_unchecked);
}

void Window::unlock_all() {
  epochs_.check_unlock_all();
  epochs_.note_end_of_access();
  transport::renew_keys();
  passive_.unlock_all();
}

void Window::fence(bool is_last) {
  epochs_.check_fence();
  transport::renew_keys();
  epochs_.note_fence(is_last);
  active_.fence();
}

void Window::post(const comm::Group &origins) {
  epochs_.check_post();
  transport::renew_keys();
  active_.post(origins);
  epochs_.note_exposure(true);
}

void Window::start(const comm::Group &targets, bool is_unchecked) {
  epochs_.check_start();
  active_.start(targets, is_unchecked);
  epochs_.note_start();
}

void Window::complete() {
  epochs_.check_complete();
  epochs_.note_end_of_access();
  transport::renew_keys();
  active_.complete();
}

void Window::wait() {
  epochs_.check_wait();
  active_.await_completions();
  epochs_.note_exposure(false);
}

bool Window::test() {
  epochs_.check_wait();
  if (!active_.has_all_completions()) {
    transport::poll();
    return false;
  }
  epochs_.note_exposure(false);
  return true;
}

}  // namespace transom::rma
