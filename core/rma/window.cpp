// A window's memory, its descriptions of itself, and the messages that reach it.
#include "rma/window.hpp"

namespace transom::rma {

void Window::set_name(std::string name) {
  const std::lock_guard guard(mutex_);
  name_ = std::move(name);
}

std::string Window::description() const {
  const std::lock_guard guard(mutex_);
  return name_.empty() ? text("an unnamed window") : text("window '", name_, "'");
}

Target &Window::checked_target(int rank) {
  if (rank < 0 || rank >= size_) {
    fail(ErrorClass::rank, "rank ", rank, " is not in the window, whose ranks are 0 to ",
         size_ - 1);
  }
  return targets_[rank];
}

std::string Window::describe_excess(int rank, Range touched) const {
  if (flavour_ == Flavour::dynamic) {
    return text("the ", touched.size(), " bytes at ",
                Hex{static_cast<std::uint64_t>(touched.first)},
                " are not all in memory attached on rank ", rank);
  }
  return text("the target buffer is bytes ", touched.first, "..", touched.end, " of a ",
              targets_[rank].size, "-byte window on rank ", rank);
}

bool Window::holds_any_lock() {
  if (!may_hold_locks_) return false;
  if (targets_[last_locked_].is_locked()) return true;
  for (int rank = 0; rank < size_; ++rank) {
    if (!targets_[rank].is_locked()) continue;
    last_locked_ = rank;
    return true;
  }
  return false;
}

std::string Window::describe_epoch() {
  switch (epoch_) {
    case Epoch::start:
      return "the epoch of MPI_Win_start is open";
    case Epoch::fence:
      return "transfers since the last MPI_Win_fence await the next one";
    case Epoch::lock_all:
    case Epoch::unchecked_lock_all:
      return "the epoch of MPI_Win_lock_all is open";
    default:
      return holds_any_lock() ? text("rank ", int{last_locked_}, " is locked") : "no epoch is open";
  }
}

void Window::require_no_access_epoch(const char *action) {
  if ((epoch_ != Epoch::none && epoch_ != Epoch::after_fence) || holds_any_lock()) {
    fail(ErrorClass::rma_sync, description(), " cannot ", action, " while ", describe_epoch());
  }
  may_hold_locks_ = false;
  locks_quickly_ = false;
}

void Window::attach(const void *address, std::int64_t size) {
  const transport::EngineLock lock;
  exposure_->attach(address, size);
}

void Window::detach(const void *address) {
  {
    const transport::EngineLock lock;
    exposure_->detach(address);
  }
  memory::return_unused_pages();
}

RouteReport Window::report_route() {
  const transport::EngineLock lock;
  RouteReport report = exposure_->report();
  if (host_leaders_.size() == 1) return report;
  if (neighbours_.size() == 1) return {Region::Route::messaged, "no other rank is on this host"};
  if (report.route == Region::Route::mapped) report.route = Region::Route::partly_mapped;
  report.reason += "; the ranks of other hosts send messages";
  return report;
}

Segment Window::shared_segment(int rank) {
  const auto is_reachable = [&](int candidate) {
    return candidate == rank_ ||
           (shares_host_with(candidate) && targets_[candidate].permanent_offset != 0);
  };
  if (rank == no_process) {
    // The lowest rank with any memory, whether or not it is in reach.
    rank = 0;
    while (rank < size_ && targets_[rank].size == 0) ++rank;
    if (rank == size_) rank = 0;
  }
  const Target &target = checked_target(rank);
  if (rank == rank_) return {base_, target.size, target.unit};
  if (!is_reachable(rank)) return {nullptr, 0, target.unit};
  if (flavour_ == Flavour::shared) {
    return {memory_->segment.data() + (target.permanent_offset - memory_->segment.offset()),
            target.size, target.unit};
  }
  if (target.size == 0) return {nullptr, 0, target.unit};

  // A fork may have made the memory of MPI_Alloc_mem private. From here on none does.
  target.control->record.keep();
  const memory::Mappable mappable = target.control->record.read().mappable;
  if (mappable.count != 1 || mappable.ranges[0].size() != target.size) {
    return {nullptr, 0, target.unit};
  }
  const std::uint64_t lead = mappable.file_origin % page_size();
  const std::lock_guard guard(mutex_);
  memory::SharedMemory &alias = memory_->aliases[rank];
  if (alias.data() == nullptr) {
    alias = memory::SharedMemory::alias(transport::file_of(target.peer),
                                        mappable.file_origin - lead, lead + target.size);
  }
  is_loaded_directly_ = true;
  return {alias.data() + lead, target.size, target.unit};
}

void Window::receive(const Header &header, const transport::Fragment &fragment) {
  if (header.rank < 0 || header.rank >= size_ || targets_[header.rank].peer != fragment.source ||
      !server_) {
    fail(ErrorClass::internal, "rank ", fragment.source, " addresses a window that it is not in");
  }
  if (header.verb <= Verb::find_region) return server_->receive(header, fragment);
  if (header.verb <= Verb::region) return link_to(header.rank).receive(header, fragment);
  if (header.verb == Verb::post) {
    ++control_->posts_from(header.rank);
  } else if (header.verb == Verb::barrier && header.index >= 0 &&
             header.index < std::ssize(control_->barrier_rounds)) {
    ++control_->barrier_rounds[header.index];
  } else {
    fail(ErrorClass::internal, "rank ", fragment.source, " sends an unknown one-sided message");
  }
}

}  // namespace transom::rma
