#pragma once

#include <map>
#include <vector>

#include "transport/channel.hpp"
#include "transport/host.hpp"
#include "transport/processes.hpp"

namespace transom::transport {

/// The channel to the processes of this host. Sending never wakes a progress thread, since the
/// receiver is usually about to poll. Instead, a rank whose wait drags on summons the peers that
/// owe it work.
class SharedChannel final : public Channel {
 public:
  /// The host must have been joined.
  SharedChannel(const Host &host, ProcessName own_name);

  /// For foreign processes. What comes from one that is not known is dropped.
  void meet(int peer, ProcessName name, Mailbox &mailbox);
  void forget(int peer, ProcessName name);
  /// It has exited, so what is sent to it is dropped.
  void lose(int peer) { peers_[peer].is_lost = true; }

  bool send(const Envelope &envelope, const datatype::Buffer &data, std::int64_t &offset) override;
  void set_blocked(int peer, bool is_blocked) override;
  bool poll() override NEEDS_ENGINE_LOCK;

  /// Called once a wait has gone on for a while: wakes the peers that may be holding it up. Returns
  /// true if it must be called again, so that the caller may only nap.
  bool chase();

 private:
  struct Peer {
    Mailbox *mailbox = nullptr;
    /// How much of the message now arriving has been delivered.
    std::int64_t received = 0;
    /// The position in its ring up to which it must read without being asked.
    std::uint32_t urgent_end = 0;
    /// While it has no room: how far it had read when that was last seen to change, and when.
    std::uint32_t released_cells = 0;
    Clock::time_point released_at{};
    bool is_watched = false;
    bool is_blocked = false;
    std::uint8_t sends_until_mapped = 16;
    bool is_foreign = false;
    bool is_lost = false;
  };

  template <bool is_foreign>
  bool send_to(Peer &peer, const Envelope &envelope, const datatype::Buffer &data,
               std::int64_t &offset);
  int find_foreign_sender(const Ring::Cell &cell) const;
  void watch(int peer);
  static bool has_stopped_reading(Peer &peer);

  const Host &host_;
  ProcessName own_name_;
  std::vector<Peer> peers_;
  std::vector<int> watched_;
  std::map<ProcessName, int> foreign_peers_;
};

}  // namespace transom::transport
