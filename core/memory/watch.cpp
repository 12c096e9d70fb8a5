#include "memory/watch.hpp"

#include "memory/adoption/give_back.hpp"
#include "memory/watching/hooks.hpp"

namespace transom::memory {
namespace {

std::atomic<void (*)()> loss_handler{nullptr};
[[gnu::tls_model("initial-exec")]] constinit thread_local unsigned pins_lost_by_this_thread = 0;

}  // namespace

Watch::Watch(Pages pages) : Watch(pages, is_possible(), false) {}

Watch::Watch(Pages pages, bool is_seeing, bool is_lasting)
    : pages_(pages),
      is_seeing_(is_seeing),
      is_lasting_(is_lasting),
      state_(is_lasting ? one_pin : 0) {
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

void Watch::invalidate() {
  state_ |= changed;
  ++invalidations_;
  if (is_lasting_) ++pins_lost_by_this_thread;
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

void Pin::set_loss_handler(void (*handler)()) { loss_handler = handler; }

long Pin::report_losses_of(FunctionRef<long()> call) {
  const unsigned before = pins_lost_by_this_thread;
  const long result = call();
  if (pins_lost_by_this_thread == before) return result;
  if (const auto handler = loss_handler.load()) handler();
  return result;
}

}  // namespace transom::memory
