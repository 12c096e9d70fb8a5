#include "rma/window_memory.hpp"

#include <mutex>

#include "memory/host_file.hpp"
#include "memory/spare_segments.hpp"
#include "transport/engine.hpp"

namespace transom::rma {
namespace {

struct Lingering {
  memory::SharedBlock control_block;
  memory::SharedMemory segment;
  std::uint32_t expected_departures;
};

std::mutex lingering_mutex;

Control &control_in(const std::shared_ptr<std::byte> &view) {
  return *reinterpret_cast<Control *>(view.get());
}

}  // namespace

std::byte *WindowMemory::reach(const Members &members, int rank) {
  const int index = members.index_of(rank);
  if (index < 0 || members.neighbours[index].permanent_offset == 0) return nullptr;
  const Neighbour &owner = members.neighbours[index];
  if (members.flavour == Flavour::shared)
    return segment.data() + (owner.permanent_offset - segment.offset());

  // A fork may have made the memory of MPI_Alloc_mem private. From here on none does.
  const std::int64_t size = members.shapes[rank].size;
  owner.control->record.keep();
  const memory::Mappable mappable = owner.control->record.read().mappable;
  if (size == 0 || mappable.count != 1 || mappable.ranges[0].size() != size) return nullptr;
  const std::uint64_t lead = mappable.file_origin % page_size();
  const std::lock_guard guard(mutex_);
  memory::SharedMemory &alias = aliases_[index];
  if (alias.data() == nullptr) {
    alias = memory::SharedMemory::alias(transport::file_of(owner.peer), mappable.file_origin - lead,
                                        lead + size);
  }
  return alias.data() + lead;
}

void WindowMemory::lease_what_others_own(const Members &members) {
  const auto lease = [&](int index) {
    ++control_in(leases_.emplace_back(members.neighbours[index].control_view)).leases;
  };
  if (members.flavour == Flavour::shared && members.rank != 0) lease(0);
  for (const auto &[index, alias] : aliases_) lease(index);
}

WindowMemory::~WindowMemory() {
  if (control_block.as<Control>() == nullptr || !memory::host_file::is_open()) return;
  for (const auto &lease : leases_) --control_in(lease).leases;

  static auto *lingering = new std::vector<Lingering>;
  const std::lock_guard guard(lingering_mutex);
  lingering->push_back({std::move(control_block), std::move(segment), expected_departures});
  for (Lingering &entry : *lingering) {
    const Control &control = *entry.control_block.as<Control>();
    if (control.leases != 0) continue;
    memory::spare_segments::give(std::exchange(entry.segment, {}));
    if (control.departures == entry.expected_departures) entry.control_block = {};
  }
  std::erase_if(*lingering, [](const Lingering &entry) {
    return entry.control_block.as<Control>() == nullptr;
  });
}

}  // namespace transom::rma
