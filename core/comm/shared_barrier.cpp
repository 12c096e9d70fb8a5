#include "comm/shared_barrier.hpp"

#include "comm/protocol.hpp"
#include "comm/transfers.hpp"
#include "transport/engine.hpp"

namespace transom::comm {

SharedBarrier::SharedBarrier(Counters &counters, std::vector<int> local, const Group &leaders,
                             Context context)
    : counters_(counters),
      local_(std::move(local)),
      is_leader_(local_.front() == transport::rank()),
      spans_hosts_(leaders.size() > 1),
      context_(context) {
  if (!is_leader_) return;
  const std::int64_t count = leaders.size();
  const std::int64_t position = leaders.rank_of(transport::rank());
  const auto leader_at = [&](std::int64_t distance) {
    return leaders.job_rank(static_cast<int>((position + count + distance) % count));
  };
  for (std::int64_t distance = 1; distance < count; distance *= 2)
    rounds_.push_back({leader_at(distance), leader_at(-distance)});
}

SharedBarrier::~SharedBarrier() {
  if (rounds_.empty()) return;
  const transport::EngineLock lock;
  close_context(context_);
}

void SharedBarrier::wake_local() const {
  for (const int peer : local_) transport::wake(peer);
}

void SharedBarrier::meet_other_hosts(FunctionRef<std::string()> subject) {
  for (const Round &round : rounds_) {
    Send send(nullptr, {context_, round.destination, 0}, {});
    Receive receive(nullptr, {context_, round.source, 0}, {});
    {
      const transport::EngineLock lock;
      receive.start();
      send.start();
    }
    transport::wait_until([&] { return receive.is_complete() && send.is_complete(); },
                          [&] { return text(subject(), ", for ranks on other hosts"); },
                          [&] { return receive.needed_ranks(); });
  }
}

void SharedBarrier::wait(FunctionRef<std::string()> subject) {
  const std::uint32_t everyone = ++passes_ * static_cast<std::uint32_t>(local_.size());
  const auto describe_wait = [&] {
    const auto missing = static_cast<std::int32_t>(everyone - counters_.arrivals);
    return missing <= 0 ? text(subject(), ", for ranks on other hosts")
                        : text(subject(), ", for ", missing, " more of its ", local_.size(),
                               spans_hosts_ ? " ranks on this host" : " ranks");
  };
  // No process of a host can leave before all have arrived. The first one looks after the others.
  const auto needed = [&] { return is_leader_ ? local_ : std::vector{local_.front()}; };

  if (++counters_.arrivals == everyone) wake_local();
  if (spans_hosts_ && !is_leader_) {
    return transport::wait_until([&] { return has_reached(counters_.releases, passes_); },
                                 describe_wait, needed);
  }
  transport::wait_until([&] { return has_reached(counters_.arrivals, everyone); }, describe_wait,
                        needed);
  if (!spans_hosts_) return;
  meet_other_hosts(subject);
  ++counters_.releases;
  wake_local();
}

}  // namespace transom::comm
