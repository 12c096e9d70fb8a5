#include "memory/watch.hpp"

#include "memory/adoption/give_back.hpp"
#include "memory/watching/hooks.hpp"

namespace transom::memory {

Watch::Watch(Pages pages) : Watch(pages, is_possible(), 0) {}

Watch::Watch(Pages pages, bool is_seeing, std::uint64_t state)
    : pages_(pages), is_seeing_(is_seeing), state_(state) {
  LedgerLock()->watches.add(pages_, *this);
}

Watch::~Watch() {
  const LedgerLock ledger;
  ledger->watches.remove(pages_, *this);
  note_unused(*ledger, pages_);
}

bool Watch::is_possible() { return install_hooks() == nullptr; }

bool Watch::try_pin() {
  std::uint64_t seen = state_;
  while ((seen & changed) == 0) {
    if (state_.compare_exchange_weak(seen, seen + one_pin)) return true;
  }
  return false;
}

bool Watch::evict(const Ledger &ledger, Pages range) {
  bool are_all_idle = true;
  ledger.watches.for_each_over(range, [&](Watch &watch, Pages) {
    std::uint64_t idle = 0;
    if (watch.state_.compare_exchange_strong(idle, changed)) ++invalidations_;
    are_all_idle = are_all_idle && !watch.is_pinned();
  });
  return are_all_idle;
}

}  // namespace transom::memory
