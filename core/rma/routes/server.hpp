#pragma once

#include <array>
#include <span>
#include <unordered_map>
#include <vector>

#include "rma/exposure.hpp"
#include "rma/routes/key_service.hpp"
#include "rma/routes/lock_proxy.hpp"
#include "rma/routes/wire.hpp"

namespace transom::rma {

/// A target's end of the messaged route, for one window. It trusts nothing that a message says.
class Server {
 public:
  Server(const Members &members, Exposure &exposure, KeyService &keys,
         const std::span<NotificationCounter> &notifications)
      : members_(members),
        exposure_(exposure),
        keys_(keys),
        notifications_(notifications),
        proxy_(members) {}
  Server(const Server &) = delete;
  Server &operator=(const Server &) = delete;

  void receive(const Header &header, const transport::Fragment &fragment) NEEDS_ENGINE_LOCK;
  /// Lets in the origins whose turn at the lock has come.
  void serve_lock_queue() NEEDS_ENGINE_LOCK;
  void note_detach() NEEDS_ENGINE_LOCK {
    if (!coverage_.empty()) coverage_.clear();
  }
  /// Before its end.
  void stop() NEEDS_ENGINE_LOCK;

 private:
  struct Stored {
    Header header;
    std::vector<std::byte> payload;
    std::int64_t offset;
    bool is_last;
  };

  struct KnownTypes {
    std::array<datatype::DatatypePtr, layout_slots> slots;
    std::vector<std::byte> arriving;
  };

  /// Whether the regions together hold a target buffer whose data is still arriving.
  struct Coverage {
    std::int64_t offset;
    std::int64_t count;
    std::uint64_t type_serial;
    bool is_whole;
  };

  void apply_in_turn(const Header &header, const transport::Fragment &fragment) NEEDS_ENGINE_LOCK;
  void take_lock(const Header &header) NEEDS_ENGINE_LOCK;
  void confirm_lock(const Header &header) NEEDS_ENGINE_LOCK;
  void pass_on_probe(const Header &header, const transport::Fragment &fragment) NEEDS_ENGINE_LOCK;
  void count_notification(const Header &header) NEEDS_ENGINE_LOCK;
  void store_layout(const Header &header, const transport::Fragment &fragment) NEEDS_ENGINE_LOCK;
  const datatype::Datatype &type_in(const Header &header) NEEDS_ENGINE_LOCK;
  bool do_regions_cover(const Header &header, const transport::Fragment &fragment,
                        const datatype::Datatype &type) NEEDS_ENGINE_LOCK;
  void transfer(const Header &header, const transport::Fragment &fragment) NEEDS_ENGINE_LOCK;
  void accumulate(const Header &header, const transport::Fragment &fragment,
                  const datatype::Buffer &target, Range touched) NEEDS_ENGINE_LOCK;
  void reply(Verb verb, const Header &request, bool acknowledges, const datatype::Buffer &data = {},
             transport::SendObserver *observer = nullptr) NEEDS_ENGINE_LOCK;

  const Members &members_;
  Exposure &exposure_;
  KeyService &keys_;
  const std::span<NotificationCounter> &notifications_;
  LockProxy proxy_;
  // By origin.
  std::unordered_map<int, KnownTypes> types_;
  std::unordered_map<int, Coverage> coverage_;
  /// The request for the lock, and then what the origin has sent since.
  std::unordered_map<int, std::vector<Stored>> behind_lock_;
  std::vector<std::byte> fetched_;
};

}  // namespace transom::rma
