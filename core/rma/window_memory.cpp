#include "rma/window_memory.hpp"

#include <mutex>

#include "memory/host_file.hpp"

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

void WindowMemory::lease(std::shared_ptr<std::byte> owners_control) {
  ++control_in(leases_.emplace_back(std::move(owners_control))).leases;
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
    entry.segment = {};
    if (control.departures == entry.expected_departures) entry.control_block = {};
  }
  std::erase_if(*lingering, [](const Lingering &entry) {
    return entry.control_block.as<Control>() == nullptr;
  });
}

}  // namespace transom::rma
