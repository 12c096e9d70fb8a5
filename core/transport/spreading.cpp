#include "transport/spreading.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <string_view>

#include "base/threads.hpp"
#include "memory/system/procfs.hpp"

namespace transom::transport {

int Scheduler::current_processor() const {
  const int processor = sched_getcpu();
  return processor < CPU_SETSIZE ? processor : -1;
}

cpu_set_t Scheduler::allowed_processors() const {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) CPU_ZERO(&allowed);
  return allowed;
}

bool Scheduler::has_processor_for_each_thread() const {
  static const long processors = sysconf(_SC_NPROCESSORS_ONLN);
  // The line is like "0.20 0.18 0.12 1/80 11206", where 1 thread is runnable.
  return memory::ProcFile("/proc/loadavg").all_lines([](std::string_view line) {
    line.remove_prefix(line.rfind(' ', line.find('/')) + 1);
    return static_cast<long>(memory::take_number(line, 10)) <= processors;
  });
}

bool Scheduler::allow(const cpu_set_t &processors) {
  return sched_setaffinity(0, sizeof processors, &processors) == 0;
}

void Scheduler::move_to(int processor) {
  const auto is_mask = [this](const cpu_set_t &expected) {
    const cpu_set_t present = allowed_processors();
    return CPU_EQUAL(&present, &expected);
  };
  // A handler that forks would pass the narrow mask on.
  const SignalBlock block;
  const cpu_set_t allowed = allowed_processors();
  if (!CPU_ISSET(processor, &allowed)) return;
  cpu_set_t only;
  CPU_ZERO(&only);
  CPU_SET(processor, &only);
  // The move may wait for a time slice, and a mask that somebody else sets meanwhile must stay.
  if (!allow(only) || !is_mask(only)) return;
  // Since Linux 6.2 a mask that was asked for holds even when the cpuset grows. Only the full one
  // leaves a thread unbound, so that is the one to restore wherever it has the same effect.
  cpu_set_t all;
  std::memset(&all, 0xff, sizeof all);
  if (!allow(all) || !is_mask(allowed)) allow(allowed);
}

Spreader::Spreader(Occupants &occupants, int local_rank, Scheduler &scheduler)
    : occupants_(occupants),
      scheduler_(scheduler),
      mark_(local_rank + 1),
      processor_(std::max(scheduler.current_processor(), 0)) {
  int vacant = 0;
  if (!occupants_[processor_].compare_exchange_strong(vacant, mark_)) move_to_vacant_processor();
}

void Spreader::note_overdue_wait() {
  const int processor = scheduler_.current_processor();
  if (processor < 0) return;
  if (processor != processor_) {
    vacate();
    processor_ = processor;
  }
  std::atomic<int> &occupant = occupants_[processor];
  if (occupant.load(std::memory_order_relaxed) == mark_ || occupant.exchange(mark_) == 0) return;
  // One mark may be left by a rank that has gone elsewhere, but each new one proves a turn here.
  if (++turns_ < turns_before_moving) return;
  turns_ = 0;
  const auto now = Clock::now();
  if (now < next_attempt_) return;
  next_attempt_ = now + gap_between_attempts;
  // A rank is better off beside one that yields to it than beside a stranger that does not.
  if (scheduler_.has_processor_for_each_thread()) move_to_vacant_processor();
}

void Spreader::move_to_vacant_processor() {
  const cpu_set_t allowed = scheduler_.allowed_processors();
  for (int step = 1; step < CPU_SETSIZE; ++step) {
    const int processor = (processor_ + step) % CPU_SETSIZE;
    int vacant = 0;
    if (CPU_ISSET(processor, &allowed) &&
        occupants_[processor].compare_exchange_strong(vacant, mark_)) {
      // First, or the rank that stays would count another turn, and follow.
      vacate();
      processor_ = processor;
      scheduler_.move_to(processor);
      return;
    }
  }
}

void Spreader::vacate() {
  int own = mark_;
  occupants_[processor_].compare_exchange_strong(own, 0);
  turns_ = 0;
}

}  // namespace transom::transport
