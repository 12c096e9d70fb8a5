#pragma once

#include <cstdint>
#include <span>

#include "comm/tickets.hpp"
#include "comm/transfers.hpp"
#include "comm/wire.hpp"

namespace transom::comm {

/// Rendezvous with one copy on a host: the receiver reads the sender's memory. A sender that has
/// nothing else to do writes half of the data meanwhile. It goes in rounds, between which the
/// engine serves other messages.
class Pulls {
 public:
  struct Pull : Pooled {
    Receive &receive;
    int peer;
    std::uint32_t send_ticket;
    /// What is left, and where that lies at the sender.
    std::span<std::byte> to;
    std::uint64_t from;
    bool has_failed = false;
    bool is_help_refused = false;
    /// Of the start of `to`, how much the sender has been asked to write.
    std::size_t asked_bytes = 0;
  };

  class Owner {
   public:
    /// If it has failed, messages must carry the data.
    virtual void on_pulled(const Pull &pull) NEEDS_ENGINE_LOCK = 0;
    /// Whether the peer may be pulling from this process too.
    virtual bool has_offers_out() const = 0;

   protected:
    ~Owner() = default;
  };

  explicit Pulls(Owner &owner) : owner_(owner) {}

  void start(const Pull &pull) NEEDS_ENGINE_LOCK;
  /// At the sender, whose data this is.
  static void on_write_request(const wire::Rendezvous &header, const transport::Fragment &fragment,
                               const Buffer &data) NEEDS_ENGINE_LOCK;
  void on_next_round(const wire::Rendezvous &header, int source) NEEDS_ENGINE_LOCK;

 private:
  void run_round(std::unique_ptr<Pull> pull) NEEDS_ENGINE_LOCK;

  Owner &owner_;
  Tickets<Pull> paused_;
};

}  // namespace transom::comm
