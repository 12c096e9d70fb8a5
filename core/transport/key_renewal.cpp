#include "transport/key_renewal.hpp"

#include <unistd.h>

#include <thread>
#include <unordered_set>

#include "base/settings.hpp"
#include "base/threads.hpp"
#include "memory/system/raw_call.hpp"
#include "transport/state.hpp"

namespace transom::transport {
namespace {

constexpr Nanoseconds between_looks = std::chrono::microseconds(100);
/// A hook waits this long for a thread that shows no sign of life. Another may hold the engine lock
/// for seconds, to register a large window. It counts looks, as a job may be suspended for hours.
constexpr std::int64_t hooks_patience = std::chrono::seconds(20) / between_looks;

/// Rises for as long as a thread is taking keys back.
std::atomic<std::uint64_t> looks{0};
/// The child of a fork has the pins, but neither the keys nor a progress thread.
std::atomic<pid_t> issuing_process{0};

std::unordered_set<KeyIssuer *> &issuers() NEEDS_ENGINE_LOCK {
  static auto *instance = new std::unordered_set<KeyIssuer *>;
  return *instance;
}

bool recall_all() NEEDS_ENGINE_LOCK {
  bool are_all_back = true;
  for (KeyIssuer *issuer : issuers()) are_all_back &= issuer->recall_stale_keys();
  return are_all_back;
}

/// The watcher cannot get the lock meanwhile, so this looks out for a lost origin itself.
void serve_until_all_are_back() NEEDS_ENGINE_LOCK {
  const Nanoseconds period = Nanoseconds(std::chrono::seconds(settings::network_timeout.value())) /
                             NetworkChannel::checks_per_timeout;
  auto checked_at = Clock::now();
  for (Backoff backoff; !recall_all(); ++looks) {
    if (period.count() != 0 && Clock::now() - checked_at >= period) {
      state->network->check_liveness();
      checked_at = Clock::now();
    }
    if (serve_channels()) continue;
    state->shared.chase();
    if (!backoff.pause()) std::this_thread::sleep_for(between_looks);
  }
  state->watcher->keep_armed();
}

/// Runs in a hook, which may take no lock, so the progress thread does the work. If the hook has
/// interrupted the holder of a lock which that needs, it must give up.
void await_renewal() {
  if (is_library_thread() || getpid() != issuing_process) return;
  const std::uint64_t invalidations = memory::Watch::count_invalidations();
  wake_service(state->rank);
  std::uint64_t looks_seen = looks;
  for (std::int64_t in_vain = 0; invalidations_dealt_with < invalidations; ++in_vain) {
    if (const std::uint64_t count = looks; std::exchange(looks_seen, count) != count) in_vain = 0;
    if (in_vain == hooks_patience) return;
    // Unlike the C library's sleep, this is no point of cancellation.
    const timespec moment{0, between_looks.count()};
    memory::raw_call(SYS_nanosleep, &moment, 0);
  }
}

}  // namespace

void add_key_issuer(KeyIssuer &issuer) {
  issuing_process = getpid();
  memory::Pin::set_loss_handler(await_renewal);
  issuers().insert(&issuer);
}

void remove_key_issuer(KeyIssuer &issuer) {
  issuers().erase(&issuer);
  if (issuers().empty()) memory::Pin::set_loss_handler(nullptr);
}

// Keeping the lock holds back the sends of this rank's other threads too. An origin needs nothing
// but serving to return a key, so two ranks can wait here for each other.
void await_stale_keys() {
  const std::uint64_t invalidations = memory::Watch::count_invalidations();
  if (!recall_all()) serve_until_all_are_back();
  invalidations_dealt_with = invalidations;
}

}  // namespace transom::transport
