#pragma once

#include <atomic>
#include <list>
#include <map>
#include <optional>
#include <unordered_map>
#include <vector>

#include "bootstrap/bootstrap.hpp"
#include "transport/channel.hpp"
#include "transport/network/fabric.hpp"
#include "transport/network/packet.hpp"
#include "transport/processes.hpp"

namespace transom::transport {

/// The channel to other hosts. It packs fragments into packets, and connects on first use.
class NetworkChannel final : public Channel, private Fabric::Listener {
 public:
  using OpenFabric = FunctionRef<std::unique_ptr<Fabric>(Fabric::Listener &)>;
  using Deliver = void (*)(Protocol, const Fragment &);

  /// Publishes this rank's address. A fence of the launcher must come before the first send.
  NetworkChannel(bootstrap::Bootstrap &launcher, OpenFabric open_fabric, Deliver deliver);

  bool send(const Envelope &envelope, const datatype::Buffer &data, std::int64_t &offset) override;
  bool poll() override;
  /// Sends the packets that are waiting for more fragments.
  void push();

  /// What a foreign process needs to reach this one.
  const std::string &card() const { return card_; }
  void meet(int peer, ProcessName name, std::uint64_t own_job, std::string_view card);
  /// False if packets to that foreign process are still under way.
  bool try_forget(int peer, ProcessName name);

  NetworkDevice device_to(int rank);
  /// For the connections of RDMA. It ends the job, unless that is ending already.
  void report_failure(int rank, const char *cause);

  /// As Fabric::arm().
  int arm() { return fabric_->arm(); }
  /// Pings the peers that have been silent since the last call, and ends the job at the fourth.
  void check_liveness();
  static constexpr int checks_per_timeout = 4;

  /// From now on peers may leave. One that stays silent for the whole timeout still ends the job.
  void begin_closing() { is_closing_ = true; }
  /// Needs no lock.
  bool is_closing() const { return is_closing_; }

 private:
  struct Peer;
  struct Outgoing {
    Peer *peer = nullptr;
    Packet packet;
    std::list<Outgoing>::iterator position;
  };

  struct Peer {
    int rank = 0;
    std::uint64_t token = 0;
    std::string host;
    std::string address;
    bool is_connected = false;
    /// For a foreign process: its rank in its job, and the name of ours.
    std::int64_t rank_in_job = 0;
    std::uint64_t own_job = 0;
    /// A goodbye ends a stream of packets. The receiver may then forget the sender, so the next
    /// stream starts at a sequence number that can be recognised.
    bool has_sent_goodbye = false;
    bool has_received_goodbye = false;
    bool awaits_stream = false;

    std::uint64_t next_sent = 0;
    /// Its last packet, if that is unsent and takes more frames.
    Outgoing *open = nullptr;
    int packets = 0;
    /// Those that still read the data of the current message.
    int packets_in_place = 0;

    std::uint64_t next_expected = 0;
    std::map<std::uint64_t, std::vector<std::byte>> early;
    std::int64_t received = 0;
    int silent_checks = 0;
  };

  Peer &peer_at(int rank);
  Peer &add_peer(int rank, std::string_view published);
  Peer *find_sender(const PacketHeader &header);
  void connect(Peer &peer);
  void disconnect(Peer &peer);
  void note_goodbye(Peer &peer, bool &direction);
  void accept_early(Peer &peer);
  [[noreturn]] void lose(const Peer &peer, std::string_view cause) const;
  Outgoing &new_packet(Peer &peer, PacketKind kind);
  void append(Peer &peer, const Envelope &envelope, const datatype::Buffer &data,
              std::int64_t &offset);
  void recycle(std::list<Outgoing> &from, Outgoing &packet);
  void accept(Peer &peer, std::span<const std::byte> frames);

  void on_packet(std::span<const std::byte> bytes) override;
  void on_sent(void *ticket) override;
  void on_failure(int peer, const char *cause) override;

  bootstrap::Bootstrap &launcher_;
  Deliver deliver_;
  std::uint64_t token_ = 0;
  std::string card_;
  std::unordered_map<int, Peer> peers_;
  std::map<ProcessName, int> foreign_peers_;
  std::uint64_t streams_ = 0;
  /// Those with which goodbyes have passed both ways since the last push().
  std::vector<int> parted_;
  std::list<Outgoing> unpushed_;
  std::list<Outgoing> in_flight_;
  std::list<Outgoing> spare_;
  bool is_in_fabric_ = false;
  std::atomic<bool> is_closing_{false};
  /// Last, since its end cancels sends, whose callbacks use the members above.
  std::unique_ptr<Fabric> fabric_;
};

}  // namespace transom::transport
