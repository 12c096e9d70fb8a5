#include "memory/lifecycle.hpp"

#include "base/membarrier.hpp"
#include "base/text.hpp"
#include "memory/adoption/adopt.hpp"
#include "memory/adoption/fork.hpp"
#include "memory/adoption/ledger.hpp"
#include "memory/devices.hpp"
#include "memory/export.hpp"
#include "memory/host_file.hpp"
#include "memory/watching/hooks.hpp"
#include "memory/watching/monitor.hpp"

namespace transom::memory {

void start() {
  static bool has_started = false;
  if (std::exchange(has_started, true)) return;
  membarrier::is_available();
  open_ledger();
  prepare_to_stop_threads();
  find_hooked_functions();
  note_programs_devices();
  guard_forks_without_hooks();
}

void stop() {
  return_unused_pages();
  stop_monitor();
}

std::string describe_adoption_support() {
  start();
  const host_file::Dimensions dimensions{1, 0};
  // A limit on file size may forbid even this file, and is a refusal by itself.
  if (host_file::can_hold_adopted_pages())
    host_file::open(host_file::create(dimensions), dimensions, 0);
  const char *refusal = prepare_to_adopt();
  stop();
  return refusal == nullptr ? "yes" : text("no: ", refusal);
}

}  // namespace transom::memory
