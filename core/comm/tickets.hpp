#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "base/error.hpp"

namespace transom::comm {

/// Small numbers by which a peer names our transfers, so that no address from a message is ever
/// followed.
template <class Holder>
class Tickets {
 public:
  std::uint32_t issue(Holder &holder, int peer) {
    if (free_.empty()) {
      free_.push_back(static_cast<std::uint32_t>(slots_.size()));
      slots_.emplace_back();
    }
    const std::uint32_t ticket = free_.back();
    free_.pop_back();
    slots_[ticket] = {&holder, peer};
    return ticket;
  }

  Holder &holder(std::uint32_t ticket, int peer) const {
    if (ticket >= slots_.size() || slots_[ticket].holder == nullptr || slots_[ticket].peer != peer)
      fail(ErrorClass::internal, "rank ", peer, " named transfer ", ticket, ", which is unknown");
    return *slots_[ticket].holder;
  }

  Holder &redeem(std::uint32_t ticket, int peer) {
    Holder &found = holder(ticket, peer);
    slots_[ticket] = {};
    free_.push_back(ticket);
    return found;
  }

 private:
  struct Slot {
    Holder *holder = nullptr;
    int peer = 0;
  };

  std::vector<Slot> slots_;
  std::vector<std::uint32_t> free_;
};

}  // namespace transom::comm
