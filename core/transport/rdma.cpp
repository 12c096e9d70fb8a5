// The choice of device, and the greetings that connect two ranks' devices.
#include "transport/rdma.hpp"

#include <unordered_map>

#include "base/counters.hpp"
#include "base/settings.hpp"
#include "memory/devices.hpp"
#include "memory/watch.hpp"
#include "transport/network/registration_cache.hpp"
#include "transport/state.hpp"

namespace transom::transport::rdma {
namespace {

/// Without a cache, less than this is quicker to copy than to register.
constexpr std::size_t least_uncached_bytes = 256 << 10;

settings::Rdma policy() { return static_cast<settings::Rdma>(settings::rdma.value()); }

/// Each side sends its address, and then says whether it could connect to the other's.
enum class Greeting : std::uint8_t { address, ready, unable };

struct Contact {
  /// Whether the device leads to this peer.
  std::optional<bool> is_suitable;
  bool has_greeted = false;
  bool is_ready_here = false;
  bool is_ready_there = false;
  bool has_failed = false;
};

class Engine final : public Receiver {
 public:
  /// The first peer decides which device this process uses.
  bool suits(int peer) NEEDS_ENGINE_LOCK {
    Contact &contact = contacts[peer];
    if (!contact.is_suitable) contact.is_suitable = find_if_suitable(peer);
    return *contact.is_suitable && !contact.has_failed;
  }

  void greet(int peer) NEEDS_ENGINE_LOCK {
    if (std::exchange(contacts[peer].has_greeted, true)) return;
    const std::string address = suits(peer) ? device->address_for(peer) : "";
    send({peer, Protocol::rdma, Urgency::deferred, Greeting::address},
         {address.data(), std::ssize(address)});
  }

  void receive(const Fragment &fragment) override NEEDS_ENGINE_LOCK {
    const int peer = fragment.source;
    const auto greeting = fragment.header_as<Greeting>();
    if (state->network && state->network->is_closing()) return;
    Contact &contact = contacts[peer];
    if (greeting != Greeting::address) {
      contact.is_ready_there = greeting == Greeting::ready;
      contact.has_failed = contact.has_failed || !contact.is_ready_there;
      return;
    }
    greet(peer);
    contact.is_ready_here = suits(peer) && device->connect(peer, fragment.payload);
    contact.has_failed = !contact.is_ready_here;
    send({peer, Protocol::rdma, Urgency::urgent,
          contact.is_ready_here ? Greeting::ready : Greeting::unable});
  }

  std::unordered_map<int, Contact> contacts;
  std::shared_ptr<RdmaDevice> device;
  std::optional<RegistrationCache> cache;

 private:
  bool find_if_suitable(int peer) NEEDS_ENGINE_LOCK {
    if (!may_have_adapter() || peer >= state->size || !state->network) return false;
    if (is_on_this_host(peer)) return device && device->traits().has_atomics;
    const NetworkDevice chosen = state->network->device_to(peer);
    if (!opened_for_ && !chosen.name.empty()) {
      opened_for_ = chosen;
      memory::note_programs_devices();
      device = open_rdma_device(
          chosen, policy() == settings::Rdma::always,
          [](int lost, const char *cause) { state->network->report_failure(lost, cause); });
      memory::note_own_devices();
      if (device) cache.emplace(device);
    }
    return device && chosen == opened_for_;
  }

  std::optional<NetworkDevice> opened_for_;
};

Engine &instance() {
  static auto *engine = new Engine;
  return *engine;
}

/// Null until a peer has needed one.
RdmaDevice *device() { return instance().device.get(); }

}  // namespace

bool may_have_adapter() {
  static const bool has_one = policy() == settings::Rdma::always ||
                              (policy() == settings::Rdma::automatic && is_adapter_present());
  return has_one;
}

std::int64_t least_bytes(int peer) {
  return !is_on_this_host(peer) && instance().suits(peer) ? settings::rdma_bytes.value()
                                                          : INT64_MAX;
}

bool offers_atomics(int peer) { return instance().suits(peer) && device()->traits().has_atomics; }

void connect(int peer) { instance().greet(peer); }

bool is_connected(int peer) {
  const Contact &contact = instance().contacts[peer];
  return contact.is_ready_here && contact.is_ready_there;
}

bool has_failed_to_connect(int peer) { return instance().contacts[peer].has_failed; }

bool is_within_pin_limit(std::uint64_t bytes) { return bytes <= most_pinned_bytes(); }

bool has_device() { return device() != nullptr; }

std::shared_ptr<Registration> register_for_others(std::span<std::byte> memory) {
  return has_device() ? instance().cache->register_lasting(memory) : nullptr;
}

std::shared_ptr<Registration> register_briefly(std::span<std::byte> memory) {
  return has_device() ? instance().cache->find_or_register(memory) : nullptr;
}

std::uint64_t count_replacements() { return memory::Watch::count_invalidations(); }

RemoteKey unpack_key(std::span<const std::byte> packed) { return device()->unpack_key(packed); }

bool start(const WorkRequest &operation, Observer &observer) {
  const std::size_t bytes = operation.local.size();
  const bool is_long = bytes > device()->traits().most_copied_bytes;
  std::shared_ptr<PinnedPages> pages;
  if (is_long && (bytes >= least_uncached_bytes || memory::Watch::is_possible()))
    pages = instance().cache->find_or_register(operation.local);
  if (operation.kind != WorkRequest::Kind::flush) counters::rdma_transfers.add();
  void *handle = pages ? pages->handle() : nullptr;
  if (device()->start(operation, handle, std::move(pages), observer)) return true;
  // Somebody may await its end while this rank makes no call.
  if (is_long) state->watcher->note_work();
  return false;
}

void start_listening() { set_receiver(Protocol::rdma, instance()); }

bool progress() {
  if (device() == nullptr) return false;
  instance().cache->drop_stale();
  return device()->progress();
}

bool arm() { return device() == nullptr || device()->arm(); }

int event_descriptor() { return device() == nullptr ? -1 : device()->event_descriptor(); }

void stop() {
  if (device() != nullptr) device()->close_connections();
  instance().cache.reset();
  instance().device.reset();
}

}  // namespace transom::transport::rdma
