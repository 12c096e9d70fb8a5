#include "tools/checker/outbox.hpp"

#include <bit>
#include <ctime>
#include <map>

#include "tools/checker/analysis/batch.hpp"
#include "tools/checker/analysis/inbox.hpp"
#include "tools/checker/one_sided/merging.hpp"
#include "tools/checker/order/strand.hpp"

namespace transom::checker {
namespace {

constexpr std::size_t accesses_in_batch = 512;
constexpr std::size_t most_batches_under_way = 64;
constexpr int prompt_shipments = 256;
constexpr std::int64_t milliseconds_between_shipments = 10;

struct Destination {
  std::vector<Access> accesses;
  BatchWriter writer;
  bool is_listed = false;
};

struct Outbox {
  std::map<std::tuple<Site, std::uint64_t, std::string>, Source> sources;
  std::vector<Destination> destinations;
  std::vector<int> listed;
  int shipments = 0;
  std::int64_t shipped_at = 0;
};
Lasting<Outbox> outbox;

void ship_to(int owner) {
  Destination &destination = outbox->destinations[owner];
  if (destination.accesses.empty()) return;
  // That completes the clocks of the atomic accesses.
  own_strand().resolve();
  Words batch = destination.writer.write(destination.accesses);
  destination.accesses.clear();
  if (owner == own_rank) return deliver_own_batch(batch);
  batch_courier->send(owner, std::move(batch));
  // The owner's thread takes them whatever its program does, so this wait ends.
  wait_for([] {
    drain_inbox();
    return batch_courier->count_under_way() <= most_batches_under_way;
  });
}

}  // namespace

const Source &source_of(Site site, Source::Traits traits, std::string_view action) {
  auto &sources = outbox->sources;
  const auto number = static_cast<std::uint32_t>(sources.size());
  const auto [entry, is_new] =
      sources.try_emplace({site, std::bit_cast<std::uint64_t>(traits), std::string(action)});
  if (is_new) entry->second = {number, traits, std::string(action), sites::location_of(site)};
  return entry->second;
}

void open_outbox() { outbox->destinations.resize(job_size); }

void expect_records_for(int owner) {
  if (!std::exchange(outbox->destinations[owner].is_listed, true)) outbox->listed.push_back(owner);
}

void record(int owner, Access access) {
  expect_records_for(owner);
  Destination &destination = outbox->destinations[owner];
  destination.accesses.push_back(std::move(access));
  if (destination.accesses.size() >= accesses_in_batch) ship_to(owner);
}

void ship_if_due() {
  if (outbox->listed.empty()) return;
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC_COARSE, &time);
  const std::int64_t now = time.tv_sec * 1000 + time.tv_nsec / 1'000'000;
  if (outbox->shipments < prompt_shipments) {
    ++outbox->shipments;
  } else if (now - outbox->shipped_at < milliseconds_between_shipments) {
    return;
  }
  outbox->shipped_at = now;
  ship_all();
}

void ship_all() {
  close_merged_accesses();
  for (const int owner : outbox->listed) {
    ship_to(owner);
    outbox->destinations[owner].is_listed = false;
  }
  outbox->listed.clear();
}

void settle(MPI_Comm comm) {
  {
    const Guard guard;
    own_strand().release();
    ship_all();
    wait_for([] {
      drain_inbox();
      return batch_courier->count_under_way() == 0;
    });
  }
  // Draining for a moment spares the others the wait for this rank's thread.
  constexpr int eager_polls = 1000;
  MPI_Request barrier = MPI_REQUEST_NULL;
  PMPI_Ibarrier(comm, &barrier);
  for (int poll = 0, is_over = 0; poll < eager_polls && is_over == 0; ++poll) {
    drain_inbox();
    sched_yield();
    PMPI_Test(&barrier, &is_over, MPI_STATUS_IGNORE);
  }
  PMPI_Wait(&barrier, MPI_STATUS_IGNORE);
  drain_inbox();
}

}  // namespace transom::checker
