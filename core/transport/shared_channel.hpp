#pragma once

#include <vector>

#include "transport/channel.hpp"
#include "transport/host.hpp"

namespace transom::transport {

/// The channel to the ranks of this host. Sending never wakes a progress thread, since the receiver
/// is usually about to poll. Instead, a rank whose wait drags on summons the peers that owe it
/// work.
class SharedChannel final : public Channel {
 public:
  SharedChannel(const Host &host, int rank);

  bool send(const Envelope &envelope, const datatype::Buffer &data, std::int64_t &offset) override;
  void set_blocked(int peer, bool is_blocked) override;
  bool poll() override;

  /// Called once a wait has gone on for a while: wakes the peers that may be holding it up. Returns
  /// true if it must be called again, so that the caller may only nap.
  bool chase();

 private:
  struct Peer {
    /// How much of the message now arriving has been delivered.
    std::int64_t received = 0;
    /// The position in its ring up to which it must read without being asked.
    std::uint32_t urgent_end = 0;
    bool is_watched = false;
    bool is_blocked = false;
    std::uint8_t sends_until_mapped = 16;
  };

  void watch(int local_rank);

  const Host &host_;
  int own_local_rank_;
  std::vector<Peer> peers_;
  std::vector<int> watched_;
};

}  // namespace transom::transport
