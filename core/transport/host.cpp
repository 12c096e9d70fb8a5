#include "transport/host.hpp"

#include <sched.h>
#include <sys/mman.h>

#include <algorithm>

#include "memory/system/raw_call.hpp"

#include "base/records.hpp"

namespace transom::transport {
namespace {

constexpr const char *invitation_key = "host";

}  // namespace

// Read faults map many pages each, and those of shared memory come out writable.
void Mailbox::map_eagerly() {
  const std::uint64_t first = round_down(address_of(this), page_size());
  madvise(pointer_to(first), address_of(this + 1) - first, memory::advice_populate_read);
}

Mailboxes::Mailboxes(int file, int ranks)
    : mapping_(Mapping::of_file(file, memory::host_file::mailbox_offset, bytes_for(ranks))),
      size_(ranks) {}

bool outnumber_processors(std::span<const Mailboxes *const> jobs) {
  int ranks = 0;
  for (const Mailboxes *job : jobs) ranks += job->size();
  for (int processor = 0; processor < CPU_SETSIZE && ranks > 0; ++processor) {
    const auto may_use = [=](const Mailboxes *job) {
      return job->header().processors[processor].load();
    };
    if (std::ranges::any_of(jobs, may_use)) --ranks;
  }
  return ranks > 0;
}

Host::Host(bootstrap::Bootstrap &launcher) {
  const int own_host = launcher.host_of(launcher.rank());
  for (int peer = 0; peer < launcher.size(); ++peer) {
    if (peer == launcher.rank()) own_local_rank_ = static_cast<int>(members_.size());
    if (launcher.host_of(peer) == own_host) members_.push_back(peer);
  }
  if (members_.front() != launcher.rank()) return;
  // Before the fence, so that a failure here is reported by this rank, and not by its takers.
  file_ = memory::host_file::create(dimensions());
  if (members_.size() > 1) {
    handover_ = std::make_unique<Handover>();
    launcher.put(invitation_key, to_record(handover_->invitation()));
  }
}

memory::host_file::Dimensions Host::dimensions() const {
  return {static_cast<int>(members_.size()), Mailboxes::bytes_for(members_.size())};
}

void Host::join(bootstrap::Bootstrap &launcher) {
  if (!file_) {
    const auto invitation =
        from_record<Handover::Invitation>(launcher.get(members_.front(), invitation_key));
    file_ = std::move(Handover::take(Handover::ask(invitation, true), 1).front());
  }
  if (handover_) handover_->give(std::array{file_.get()}, dimensions().local_ranks - 1);
  handover_.reset();

  mailboxes_ = Mailboxes(file_.get(), dimensions().local_ranks);
  memory::host_file::open(std::move(file_), dimensions(), own_local_rank_);
  own_mailbox_ = &mailboxes_[own_local_rank_];
  meet();
}

void Host::note_overdue_wait() {
  if (spreader_ && std::this_thread::get_id() == main_thread_ && !is_oversubscribed()) {
    spreader_->note_overdue_wait();
  }
}

/// Learns whether the ranks outnumber the processors that they may use between them.
void Host::meet() {
  Mailboxes::Header &header = mailboxes_.header();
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
  set_oversubscribed(outnumber_processors(std::array{&mailboxes_}));
  if (is_oversubscribed() || count == 1) return;
  spreader_.emplace(header.occupants, own_local_rank_, scheduler_);
  own_mailbox_->map_eagerly();
}

}  // namespace transom::transport
