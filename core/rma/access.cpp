// The general path of a transfer: every check, then the choice of route.
#include "rma/coverage.hpp"
#include "rma/window.hpp"

namespace transom::rma {

using transport::EngineLock;

Link &Window::link_to(int rank) {
  std::shared_ptr<Link> &link = targets_[rank].link;
  if (!link) link = std::make_shared<Link>(address_of(rank));
  return *link;
}

/// Needs the engine lock. From here on a flush has something to wait for.
Link &Window::begin_message(int rank) {
  Target &target = targets_[rank];
  Link &link = link_to(rank);
  if (!target.is_listed) {
    messaged_.push_back(rank);
    target.is_listed = true;
    is_messaging_.store(true, std::memory_order_relaxed);
  }
  target.is_messaging.store(true, std::memory_order_relaxed);
  target.route.store(&no_route, std::memory_order_relaxed);
  if (epoch_ == Epoch::lock_all && target.control == nullptr && !target.is_lazily_locked) {
    lazily_locked_.push_back(rank);
    target.is_lazily_locked = true;
    link.send_lock(LockKind::shared, true);
  }
  return link;
}

Directory &Window::directory_of(int rank) {
  Target &target = targets_[rank];
  if (!target.directory) {
    target.directory = std::make_unique<Directory>(
        target.route, target.peer,
        rank == rank_ ? std::optional(transom::address_of(base_)) : std::nullopt);
    if (flavour_ != Flavour::dynamic) {
      target.directory->learn(
          {{0, target.size}, target.control ? &target.control->record : nullptr});
    }
  }
  return *target.directory;
}

/// The attached region that holds a byte, or an empty range. The target is asked once per region.
Range Window::find_region(int rank, std::int64_t offset, bool trusts_directory) {
  Link::Query query;
  {
    const EngineLock lock;
    const Directory::Entry *entry = directory_of(rank).find(offset);
    if (entry != nullptr && (trusts_directory || entry->record != nullptr)) return entry->range;
    if (rank == rank_) {
      query.answer = exposure_->describe_region_at(offset);
      query.is_answered = true;
    } else {
      link_to(rank).find_region(offset, query);
    }
  }
  transport::wait_until(
      [&] { return query.is_answered.load(); },
      [&] { return text("on ", description(), ", for an answer from target ", rank); });
  const RegionAnswer &answer = query.answer;
  if (!answer.range.contains({offset, offset + 1})) return {};

  Directory::Entry entry{.range = answer.range, .serial = answer.serial};
  if (shares_host_with(rank)) {
    entry.record_view =
        transport::file_of(targets_[rank].peer).view(answer.record_offset, sizeof(RegionRecord));
    entry.record = reinterpret_cast<RegionRecord *>(entry.record_view.get());
  }
  const EngineLock lock;
  directory_of(rank).learn(std::move(entry));
  return answer.range;
}

/// Fails if the target buffer is not all in the window.
[[gnu::noinline]] void Window::check_bounds(const Transfer &transfer, const Place &place) {
  const int rank = transfer.rank;
  if (flavour_ != Flavour::dynamic) {
    if (Range{0, targets_[rank].size}.contains(place.touched)) return;
  } else {
    if (find_region(rank, place.touched.first, true).contains(place.touched)) return;
    // What is known of another host may be out of date, so ask it afresh before refusing.
    for (const bool trusts_directory : {true, false}) {
      if (is_covered(
              place.offset, transfer.target_count, *transfer.target_type,
              [&](std::int64_t byte) { return find_region(rank, byte, trusts_directory); })) {
        return;
      }
    }
  }
  fail(ErrorClass::rma_range, describe_excess(rank, place.touched));
}

void Window::require_access(int rank, const Target &target) {
  if (epoch_ >= Epoch::after_fence || target.claim != Claim::none) return;
  fail(ErrorClass::rma_sync, "no access epoch covers rank ", rank, " of ", description(), ": ",
       describe_epoch(), "; a fence, a start or a lock must come first");
}

bool Window::perform_on(const Route &route, const Transfer &transfer, const Place &place) {
  if (!route.leads_to(place.touched)) return false;
  perform(transfer, pointer_to(route.base + place.offset), place.touched,
          targets_[transfer.rank].control->stripes);
  return true;
}

[[gnu::flatten]] RequestPtr Window::issue(const Transfer &transfer, bool wants_request) {
  const int rank = transfer.rank;
  if (rank == no_process) return nullptr;
  Target &target = checked_target(rank);
  transfer.check();
  require_access(rank, target);
  RequestPtr request = transfer.is_empty() ? nullptr : place_and_issue(transfer, wants_request);
  note_transfer();
  return request;
}

RequestPtr Window::place_and_issue(const Transfer &transfer, bool wants_request) {
  const Target &target = targets_[transfer.rank];
  const Place place = place_of(transfer, target.unit);
  if (target.claim == Claim::awaiting_post) {
    // A fault must not wait for a post that may never come. But an attach may precede that post.
    if (flavour_ != Flavour::dynamic) check_bounds(transfer, place);
    await_post(transfer.rank);
  }
  memory::enrol_thread();
  if (const memory::ReadSection section;
      perform_on(*target.route.load(std::memory_order_acquire), transfer, place)) {
    return nullptr;
  }
  return route_and_issue(transfer, place, wants_request);
}

[[gnu::noinline]] RequestPtr Window::route_and_issue(const Transfer &transfer, const Place &place,
                                                     bool wants_request) {
  const int rank = transfer.rank;
  Target &target = targets_[rank];
  bool is_in_bounds = Range{0, target.size}.contains(place.touched);
  while (true) {
    std::optional<EngineLock> lock(std::in_place);
    const Directory::Entry *entry =
        target.control != nullptr ? directory_of(rank).find(place.touched.first) : nullptr;
    if (!is_in_bounds && (entry == nullptr || !entry->range.contains(place.touched))) {
      lock.reset();
      check_bounds(transfer, place);
      is_in_bounds = true;
      continue;
    }
    const Route *found = entry != nullptr ? entry->route_to(place.touched) : nullptr;
    if (found == nullptr) {
      Link &link = begin_message(rank);
      if (link.has_room_for(transfer)) {
        return link.send_transfer(transfer, place.offset, wants_request);
      }
    } else if (!target.link || target.link->is_settled()) {
      // With no flush to do this, each notification or MPI_Win_complete would stay a message.
      if (target.link && !target.link->has_refusal()) collect(rank);
      const Route &route = *found;
      target.route.store(&route, std::memory_order_release);
      // It begins under the lock, which keeps the route from being freed until then.
      const memory::ReadSection section;
      lock.reset();
      if (perform_on(route, transfer, place)) return nullptr;
      continue;
    }
    lock.reset();
    // Either flow control asks for it, or a mapped accumulate would pass the messaged ones.
    settle(rank, Completion::remote);
  }
}

}  // namespace transom::rma
