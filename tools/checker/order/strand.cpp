#include "tools/checker/order/strand.hpp"

#include "tools/checker/instrumentation/touches.hpp"
#include "tools/checker/order/board.hpp"

namespace transom::checker {

Strand::Strand(Lane lane, const Clock &known) { restart(lane, known); }

Clock Strand::release() {
  resolve();
  record_touches();
  ++releases;
  Clock whole = *known_;
  whole.raise(now_);
  advance();
  return whole;
}

void Strand::acquire(std::span<const Tick> ticks) {
  resolve();
  unshare();
  known_->join(ticks);
  is_published_ = false;
  advance();
}

void Strand::restart(Lane lane, const Clock &known) {
  resolve();
  known_ = Shared<Clock>::make(known);
  is_published_ = false;
  now_.lane = lane;
  advance();
}

void Strand::publish() {
  if (!std::exchange(is_published_, true)) board::publish(*known_);
  board::publish(now_);
}

void Strand::add_suspected(Slot slot) {
  if (suspected_count_ == 0) {
    unshare();
    ++strands_with_suspicions;
  }
  const auto suspected = std::span(suspected_).first(suspected_count_);
  if (std::ranges::find(suspected, slot) != suspected.end()) return;
  if (suspected_count_ < most_suspected) suspected_[suspected_count_] = slot;
  ++suspected_count_;
}

void Strand::resolve_suspected() {
  const std::size_t count = std::exchange(suspected_count_, 0);
  if (count > most_suspected) {
    board::pull_all(*known_);
  } else {
    board::pull(std::span(suspected_).first(count), *known_);
  }
  is_published_ = false;
  // Another strand's mark may now stand for this one's writes, and no longer warns of its reads.
  if (has_many_strands) publish();
  --strands_with_suspicions;
  advance();
}

void Strand::unshare() {
  if (known_.owners() > 1) known_ = Shared<Clock>::make(*known_);
}

}  // namespace transom::checker
