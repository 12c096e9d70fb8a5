#include "comm/pull.hpp"

#include <algorithm>
#include <cstring>

#include "base/mapping.hpp"
#include "transport/single_copy.hpp"

namespace transom::comm {
namespace {

namespace single_copy = transport::single_copy;

constexpr std::size_t bytes_per_round = 8 << 20;
/// Less is not worth the messages that ask for help.
constexpr std::size_t least_shared_bytes = 32 << 10;

/// The payload of a write request.
struct Destination {
  std::uint64_t from;
  std::uint64_t to;
};

}  // namespace

void Pulls::start(const Pull &pull) { run_round(std::make_unique<Pull>(pull)); }

void Pulls::run_round(std::unique_ptr<Pull> pull) {
  const std::size_t bytes = std::min(pull->to.size(), bytes_per_round);
  if (pull->has_failed || bytes == 0) return owner_.on_pulled(*pull);
  const int peer = pull->peer;
  const bool is_shared = bytes >= least_shared_bytes && !pull->is_help_refused &&
                         !owner_.has_offers_out() && single_copy::is_idle(peer);
  const std::size_t asked = pull->asked_bytes = is_shared ? round_down(bytes / 2, cache_line) : 0;
  const std::size_t own = bytes - asked;
  if (is_shared) {
    const Destination destination{pull->from + own, transom::address_of(&pull->to[own])};
    wire::tell(peer, transport::Urgency::urgent,
               {{wire::Kind::write_request},
                static_cast<std::int64_t>(asked),
                pull->send_ticket,
                paused_.issue(*pull, peer)},
               {&destination, sizeof destination});
  }
  pull->has_failed = !single_copy::read(peer, pull->from, pull->to.first(own));
  pull->to = pull->to.subspan(own);
  pull->from += own;
  if (!is_shared) {
    if (pull->has_failed || pull->to.empty()) return owner_.on_pulled(*pull);
    wire::tell(transport::rank(), transport::Urgency::urgent,
               {{wire::Kind::next_round}, 0, 0, paused_.issue(*pull, transport::rank())});
  }
  // Its ticket owns it now.
  static_cast<void>(pull.release());
}

void Pulls::on_write_request(const wire::Rendezvous &header, const transport::Fragment &fragment,
                             const Buffer &data) {
  Destination destination{};
  if (fragment.payload.size() == sizeof destination)
    std::memcpy(&destination, fragment.payload.data(), sizeof destination);
  const std::uint64_t offset = destination.from - transom::address_of(data.address);
  if (!data.type->is_dense() || header.bytes > data.bytes() ||
      offset > static_cast<std::uint64_t>(data.bytes() - header.bytes)) {
    fail(ErrorClass::internal, "rank ", fragment.source, " asks for bytes outside a message");
  }
  const bool is_written =
      single_copy::write(fragment.source, destination.to,
                         {data.address + offset, static_cast<std::size_t>(header.bytes)});
  wire::tell(fragment.source, transport::Urgency::urgent,
             {{wire::Kind::next_round}, is_written ? header.bytes : 0, 0, header.receive_ticket});
}

void Pulls::on_next_round(const wire::Rendezvous &header, int source) {
  std::unique_ptr<Pull> pull(&paused_.redeem(header.receive_ticket, source));
  if (static_cast<std::size_t>(header.bytes) == pull->asked_bytes) {
    pull->to = pull->to.subspan(pull->asked_bytes);
    pull->from += pull->asked_bytes;
  } else {
    pull->is_help_refused = true;
  }
  transport::is_receiver_satisfied = true;
  run_round(std::move(pull));
}

}  // namespace transom::comm
