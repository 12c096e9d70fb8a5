#include "transport/host.hpp"

#include <sched.h>
#include <sys/mman.h>

#include <algorithm>

namespace transom::transport {
namespace {

constexpr const char *invitation_key = "host";

/// Ranks that woke each other during start-up may share a processor, and the scheduler takes
/// milliseconds to part them. The rank stays unbound.
void move_to_free_processor(std::array<std::atomic<bool>, CPU_SETSIZE> &occupied,
                            const cpu_set_t &allowed) {
  const int current = std::max(sched_getcpu(), 0);
  for (int step = 0; step < CPU_SETSIZE; ++step) {
    const int processor = (current + step) % CPU_SETSIZE;
    if (!CPU_ISSET(processor, &allowed) || occupied[processor].exchange(true)) continue;
    cpu_set_t only;
    CPU_ZERO(&only);
    CPU_SET(processor, &only);
    if (step != 0 && sched_setaffinity(0, sizeof only, &only) == 0)
      sched_setaffinity(0, sizeof allowed, &allowed);
    return;
  }
}

}  // namespace

void Mailbox::map_eagerly() {
  const std::uint64_t first = round_down(address_of(this), page_size());
  madvise(pointer_to(first), address_of(this + 1) - first, MADV_POPULATE_WRITE);
}

struct alignas(Mailbox) Host::Header {
  std::atomic<int> arrived;
  Doorbell all_arrived;
  /// Whether any rank may run on each processor.
  std::array<std::atomic<bool>, CPU_SETSIZE> processors;
  std::array<std::atomic<bool>, CPU_SETSIZE> occupied;
};

Host::Host(bootstrap::Bootstrap &launcher) : local_ranks_(launcher.size(), -1) {
  const int own_host = launcher.host_of(launcher.rank());
  for (int peer = 0; peer < launcher.size(); ++peer) {
    if (launcher.host_of(peer) != own_host) continue;
    local_ranks_[peer] = static_cast<int>(members_.size());
    members_.push_back(peer);
  }
  if (members_.front() != launcher.rank()) return;
  // Before the fence, so that a failure here is reported by this rank, and not by its takers.
  file_ = memory::host_file::create(plan());
  if (members_.size() > 1) {
    handover_ = std::make_unique<Handover>();
    launcher.put(invitation_key, handover_->invitation());
  }
}

memory::host_file::Plan Host::plan() const {
  return {static_cast<int>(members_.size()), sizeof(Header) + members_.size() * sizeof(Mailbox)};
}

void Host::join(bootstrap::Bootstrap &launcher) {
  const int local_rank = local_ranks_[launcher.rank()];
  if (!file_) file_ = Handover::take(launcher.get(members_.front(), invitation_key));
  if (handover_) handover_->give(file_.get(), plan().local_ranks - 1);
  handover_.reset();

  mapping_ = Mapping::of_file(file_.get(), memory::host_file::mailbox_offset, plan().mailbox_bytes);
  memory::host_file::open(std::move(file_), plan(), local_rank);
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
  if (is_oversubscribed() || count == 1) return;
  if (is_known) move_to_free_processor(header.occupied, allowed);
  own_mailbox_->map_eagerly();
}

}  // namespace transom::transport
