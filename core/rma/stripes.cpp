#include "rma/stripes.hpp"

#include <algorithm>
#include <bit>

#include "base/counters.hpp"

namespace transom::rma {

void Stripe::open() {
  words_in_a_row_ = 0;
  if (is_open() || memory::hazard_word == nullptr) return;
  opening_.store(Clock::now().time_since_epoch().count() | 1, std::memory_order_release);
}

void Stripe::close() {
  memory::wait_for_hazards(opening_.exchange(0));
  closings_ = std::min(closings_ + 1, most_counted_closings);
  counters::closed_stripes.add();
}

unsigned Stripes::lock_several(std::int64_t first, std::int64_t end) {
  constexpr unsigned all = (1U << count) - 1;
  unsigned held = 0;
  for (std::int64_t granule = first >> granule_bits;
       granule <= (end - 1) >> granule_bits && held != all; ++granule) {
    held |= 1U << index_of(granule);
  }
  for (unsigned rest = held; rest != 0; rest &= rest - 1)
    stripes_[std::countr_zero(rest)].lock_closed();
  return held;
}

void Stripes::unlock_several(unsigned held) {
  for (; held != 0; held &= held - 1) stripes_[std::countr_zero(held)].unlock();
}

}  // namespace transom::rma
