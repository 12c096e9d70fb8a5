#include "transport/host.hpp"

#include <sched.h>

#include <algorithm>

#include "transport/host_file.hpp"

namespace transom::transport {
namespace {

constexpr const char *invitation_key = "host";

}  // namespace

struct alignas(Mailbox) Host::Header {
  std::atomic<int> arrived;
  Doorbell all_arrived;
  /// Whether any rank may run on each processor.
  std::array<std::atomic<bool>, CPU_SETSIZE> processors;
};

Host::Host(bootstrap::Bootstrap &launcher) : local_ranks_(launcher.size(), -1) {
  const int own_host = launcher.host_of(launcher.rank());
  for (int peer = 0; peer < launcher.size(); ++peer) {
    if (launcher.host_of(peer) != own_host) continue;
    local_ranks_[peer] = static_cast<int>(members_.size());
    members_.push_back(peer);
  }
  if (members_.size() > 1 && members_.front() == launcher.rank()) {
    handover_ = std::make_unique<Handover>();
    launcher.put(invitation_key, handover_->invitation());
  }
}

void Host::join(bootstrap::Bootstrap &launcher) {
  const int count = static_cast<int>(members_.size());
  const int local_rank = local_ranks_[launcher.rank()];
  FileDescriptor file = local_rank == 0
                            ? host_file::create(count)
                            : Handover::take(launcher.get(members_.front(), invitation_key));
  if (handover_) handover_->give(file.get(), count - 1);
  handover_.reset();

  mapping_ = Mapping::of_file(file.get(), 0, sizeof(Header) + count * sizeof(Mailbox));
  host_file::open(std::move(file), local_rank);
  mailboxes_ = reinterpret_cast<Mailbox *>(mapping_.data() + sizeof(Header));
  own_mailbox_ = &mailboxes_[local_rank];
  meet(*reinterpret_cast<Header *>(mapping_.data()));
}

/// Learns whether the ranks outnumber the processors that they may use between them.
void Host::meet(Header &header) const {
  cpu_set_t allowed;
  const bool is_known = sched_getaffinity(0, sizeof allowed, &allowed) == 0;
  for (int processor = 0; processor < CPU_SETSIZE; ++processor) {
    if (!is_known || CPU_ISSET(processor, &allowed)) header.processors[processor] = true;
  }
  const int count = static_cast<int>(members_.size());
  if (++header.arrived == count) header.all_arrived.ring();
  while (header.arrived != count) {
    const auto ticket = header.all_arrived.prepare();
    header.all_arrived.sleep(ticket, header.arrived == count ? Nanoseconds(0) : forever);
  }
  set_oversubscribed(std::count(header.processors.begin(), header.processors.end(), true) < count);
}

}  // namespace transom::transport
