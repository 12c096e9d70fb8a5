#include "rma/routes/mapped.hpp"

#include <algorithm>

#include "datatype/transfer.hpp"
#include "memory/read_section.hpp"
#include "rma/accumulate.hpp"
#include "rma/routes/deadlock.hpp"

namespace transom::rma {
namespace {

/// Returns false, having done nothing, unless the target's last span holds the bytes.
bool try_on_last_span(const Target &target, const Transfer &transfer, const Place &place) {
  const memory::ReadSection section;
  const MappedSpan &span = *target.span.load(std::memory_order_acquire);
  if (!span.leads_to(place.touched)) return false;
  const datatype::Buffer buffer(pointer_to(span.base + place.offset), transfer.target_count,
                                *transfer.target_type);
  if (transfer.action == Action::put) {
    this_thread.has_stored = true;
    datatype::copy(buffer, transfer.origin, transfer.origin.bytes());
  } else if (transfer.action == Action::get) {
    datatype::copy(transfer.result, buffer, buffer.bytes());
  } else {
    apply<Layouts::any>(
        {buffer, place.touched, transfer.operation, transfer.origin, transfer.result,
         transfer.fetches() ? buffer.bytes() : 0, transfer.compare},
        target.control->stripes);
  }
  return true;
}

}  // namespace

[[gnu::flatten]] RequestPtr MappedRoute::issue(Target &target, const Transfer &transfer,
                                               const Place &place, Purpose purpose) {
  memory::enrol_thread();
  if (try_on_last_span(target, transfer, place)) return nullptr;
  return find_span_and_issue(target, transfer, place, purpose);
}

[[gnu::noinline]] RequestPtr MappedRoute::find_span_and_issue(Target &target,
                                                              const Transfer &transfer,
                                                              const Place &place, Purpose purpose) {
  enum class Step { check_bounds, settle, use_span };
  bool is_in_bounds = bounds_.surely_holds(target, place.touched);
  while (true) {
    Step step = Step::settle;
    {
      const transport::EngineLock lock;
      const Directory::Entry *entry = bounds_.directory_of(target).find(place.touched.first);
      const MappedSpan *span = entry != nullptr ? entry->span_of(place.touched) : nullptr;
      const Link *link = target.state().link.get();
      if (!is_in_bounds && (entry == nullptr || !entry->range.contains(place.touched))) {
        step = Step::check_bounds;
      } else if (span == nullptr) {
        if (auto request = messaged_.try_send(target, transfer, place, purpose))
          return std::move(*request);
      } else if (link == nullptr || link->is_settled()) {
        // With no flush to do this, each notification or MPI_Win_complete would stay a message.
        Outstanding::forget_if_settled(target);
        target.span.store(span, std::memory_order_release);
        step = Step::use_span;
      }
    }
    if (step == Step::check_bounds) {
      bounds_.check(target, transfer, place);
      is_in_bounds = true;
    } else if (step == Step::settle) {
      // Either flow control asks for it, or a mapped accumulate would pass the messaged ones.
      outstanding_.settle(target, Completion::remote);
    } else if (try_on_last_span(target, transfer, place)) {
      return nullptr;
    }
  }
}

void MappedRoute::lock(Target &target, const LockRequest &request) {
  if (!target.control->lock.try_lock(request.kind, members_.rank)) wait_in_queue(target, request);
}

[[gnu::noinline]] void MappedRoute::wait_in_queue(Target &target, const LockRequest &request) {
  const QueueLock &lock = target.control->lock;
  LockQueue queue = target.control->lock_queue();
  const int number = Control::seat_of(members_.own_index);
  Seat &seat = queue.seat(number);
  queue.join(number, {members_.rank, request.kind});
  hand_over_lock(members_, target.index);

  const bool may_overtake = request.kind == LockKind::shared;
  Nanoseconds patience = request.patience;
  deadlock::LockWait wait(members_, target.rank);
  const auto review = [&](Nanoseconds waited) {
    if (waited >= patience) {
      patience = forever;
      request.on_impatience();
    }
    if (may_overtake && queue.try_overtake(number, waited)) return Nanoseconds{};
    return std::min(
        {patience - waited, may_overtake ? Overtaking::step : forever, wait.review(waited)});
  };
  transport::wait_and_review([&] { return seat.is_granted.load(); },
                             [&] {
                               return text("on ", members_.description(), ", target ", target.rank,
                                           ", ", lock.describe_holders());
                             },
                             review);
}

void MappedRoute::unlock(Target &target, LockKind kind) {
  outstanding_.settle(target, Completion::remote);
  release(target, kind);
}

void MappedRoute::signal(Target &target, const Signal &signal) {
  const bool notifies = signal.kind == Signal::Kind::notify;
  if (signal.kind == Signal::Kind::post) {
    ++target.control->posts_from(members_.own_index);
  } else if (target.is_outstanding.load(std::memory_order_acquire) ||
             (notifies && signal.mapped_counters == nullptr)) {
    return messaged_.signal(target, signal);
  } else if (notifies) {
    ++signal.mapped_counters[signal.index].value;
  } else {
    ++target.control->completions;
  }
  transport::wake(members_.neighbours[target.index].peer);
  if (notifies) finish_mapped(Completion::local);
}

}  // namespace transom::rma
