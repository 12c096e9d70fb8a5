#include "tools/checker/one_sided/merging.hpp"

#include "tools/checker/outbox.hpp"

namespace transom::checker {
namespace {

constexpr std::uint32_t accesses_before_merging = 64;
constexpr std::size_t most_open_mergers = 4096;

Lasting<std::vector<Shared<Merger>>> open_mergers;

void close_merger(Merger &merger) {
  if (!merger.access.known) return;
  merger.access.shape = merger.bytes.take();
  // That ends any streak which adds to it.
  ++last_tick;
  record(merger.owner, std::exchange(merger.access, {}));
}

}  // namespace

void Mergers::start(int rank, int owner, Access access) {
  if (std::exchange(counted_since_, releases + plain_accesses) != releases + plain_accesses)
    count_ = 0;
  if (count_ < accesses_before_merging) {
    ++count_;
    return record(owner, std::move(access));
  }
  if (open_mergers->size() >= most_open_mergers) close_merged_accesses();
  if (static_cast<std::size_t>(rank) >= by_rank_.size()) by_rank_.resize(rank + 1);
  Shared<Merger> &merger = by_rank_[rank];
  if (!merger) merger = Shared<Merger>::make({});
  close_merger(*merger);
  merger->owner = owner;
  merger->era = counted_since_;
  merger->bytes.add(access.shape.hull);
  merger->access = std::move(access);
  if (!std::exchange(merger->is_listed, true)) open_mergers->push_back(merger);
  expect_records_for(owner);
}

void close_merged_accesses() {
  for (const Shared<Merger> &merger : *open_mergers) {
    close_merger(*merger);
    merger->is_listed = false;
  }
  open_mergers->clear();
}

}  // namespace transom::checker
