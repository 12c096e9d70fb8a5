#pragma once

#include <cstdint>

#include "base/pool.hpp"
#include "comm/communicator.hpp"
#include "comm/list.hpp"

// The queues in which receives wait for messages and messages for receives. There is a pair for
// each context and source, so a search never passes over the traffic of another. Everything here
// needs the engine lock.
namespace transom::comm {

/// What a message is matched by. The peer is a rank of the job, any_source or no_process.
struct Address {
  Context context = 0;
  int peer = no_process;
  int tag = any_tag;
};

/// A receive, as the queues see it.
struct Posting : ListHook<Posting> {
  int wanted_tag = any_tag;
  std::uint64_t order = 0;
};

struct FromOneSource;
struct FromAnySource;

/// A message that came before its receive.
struct Arrival : ListHook<FromOneSource>, ListHook<FromAnySource>, Pooled {
  Arrival(const Address &from, std::int64_t bytes) : from(from), bytes(bytes) {}

  void unlink() {
    ListHook<FromOneSource>::unlink();
    ListHook<FromAnySource>::unlink();
  }

  Address from;
  std::int64_t bytes;
  /// An eager message's data and how much of it is here so far, or where an offer's can be read.
  PooledBytes data;
  std::int64_t filled = 0;
  /// The data is still with its sender, who knows the send by the ticket.
  bool is_offer = false;
  std::uint32_t ticket = 0;

  bool is_eager() const { return !is_offer; }
};

struct Lane {
  Context context;
  int source;
  /// The context's lane for any_source, whose `all_arrived` holds the messages of every lane.
  Lane *wildcard;
  Lane *next_in_bucket = nullptr;
  Lane *next_in_context = nullptr;
  List<Posting> posted{};
  List<Arrival, FromOneSource> arrived{};
  List<Arrival, FromAnySource> all_arrived{};

  /// The oldest message that a receive on this lane would match.
  Arrival *find_arrival(int wanted_tag) const {
    const auto matches = [=](const Arrival &arrival) {
      return wanted_tag == arrival.from.tag || wanted_tag == any_tag;
    };
    return source == any_source ? all_arrived.find(matches) : arrived.find(matches);
  }

  /// Removes the oldest receive that a message on this lane matches.
  Posting *take_posting(int tag) const {
    const auto matches = [=](const Posting &posting) {
      return posting.wanted_tag == tag || posting.wanted_tag == any_tag;
    };
    Posting *found = posted.find(matches);
    if (!wildcard->posted.is_empty()) {
      // Stopping at the first later one keeps this from passing over all of them each time.
      const auto is_later = [=](const Posting &p) { return found && p.order > found->order; };
      Posting *any = wildcard->posted.find([=](auto &p) { return is_later(p) || matches(p); });
      if (any != nullptr && !is_later(*any)) found = any;
    }
    if (found != nullptr) found->unlink();
    return found;
  }

  void post(Posting &posting) {
    posting.order = wildcard->postings++;
    posted.push_back(posting);
  }

  void add(Arrival &arrival) {
    arrived.push_back(arrival);
    wildcard->all_arrived.push_back(arrival);
  }

  std::uint64_t postings = 0;
};

/// Made at first use, since a message may come before its communicator exists here.
Lane &lane_of(Context context, int source);
/// The context's wildcard lane, or null if the context has no lanes.
Lane *find_context(Context context);
/// Frees the context's lanes, unless a receive or a message waits in one.
void forget_if_idle(Context context);

}  // namespace transom::comm
