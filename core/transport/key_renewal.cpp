#include "transport/key_renewal.hpp"

#include <thread>
#include <unordered_set>

#include "base/settings.hpp"
#include "transport/state.hpp"

namespace transom::transport {
namespace {

constexpr Nanoseconds between_looks = std::chrono::microseconds(100);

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
  for (Backoff backoff; !recall_all();) {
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

}  // namespace

void add_key_issuer(KeyIssuer &issuer) { issuers().insert(&issuer); }

void remove_key_issuer(KeyIssuer &issuer) { issuers().erase(&issuer); }

// Keeping the lock holds back the sends of this rank's other threads too. An origin needs nothing
// but serving to return a key, so two ranks can wait here for each other.
void await_stale_keys() {
  const std::uint64_t invalidations = memory::Watch::count_invalidations();
  if (!recall_all()) serve_until_all_are_back();
  invalidations_dealt_with = invalidations;
}

}  // namespace transom::transport
