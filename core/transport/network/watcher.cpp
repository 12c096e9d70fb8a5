#include "transport/network/watcher.hpp"

#include <poll.h>
#include <sys/eventfd.h>

#include <algorithm>
#include <array>
#include <mutex>

#include "base/settings.hpp"
#include "base/threads.hpp"
#include "transport/rdma.hpp"
#include "transport/state.hpp"

namespace transom::transport {
namespace {

constexpr Nanoseconds nap = std::chrono::milliseconds(1);
/// About what waking the watcher takes. A program that stays out of MPI for longer needs it on
/// watch.
constexpr Nanoseconds long_gap = std::chrono::microseconds(50);
/// The watcher naps only once the program has left no such gap for this long.
constexpr Nanoseconds steady_polling = 2 * nap;

thread_local Clock::time_point entered_at;

}  // namespace

Watcher::Watcher(NetworkChannel &network, Mailbox &mailbox, bool (*serve)())
    : network_(network),
      mailbox_(mailbox),
      serve_(serve),
      alarm_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
  if (!alarm_) fail_system("open an eventfd");
  thread_ = start_library_thread("transom-network", [this] { run(); });
}

Watcher::~Watcher() {
  is_stopping_ = true;
  wake();
  thread_.join();
}

void Watcher::wake() { eventfd_write(alarm_.get(), 1); }

void Watcher::take_over() {
  has_polled_ = false;
  wake();
}

void Watcher::begin_visit() {
  const auto now = Clock::now();
  if (now - Clock::time_point(left_at_) > long_gap) last_gap_at_ = now;
  // A call that waits long says nothing about the gaps between calls.
  entered_at = now;
}

void Watcher::end_visit() {
  if (entered_at - Clock::time_point(last_gap_at_) >= steady_polling) {
    note_poll();
    note_work();
  } else {
    const std::lock_guard guard(engine_mutex);
    assume_engine_lock();
    has_polled_ = false;
    if (!is_armed_ || is_untimed_.exchange(false)) wake();
    keep_armed();
  }
  left_at_ = Clock::now();
}

/// Returns a descriptor to sleep on, or -1 if there is work.
int Watcher::arm() {
  const int events = network_.arm();
  if (events < 0 || !rdma::arm()) return -1;
  // Some adapters raise no event for what came just before they were armed.
  if (!serve_()) return events;
  mailbox_.waiters.ring();
  return -1;
}

void Watcher::keep_armed() {
  if (is_armed_ && (arm() < 0 || rdma::event_descriptor() != rdma_events_)) note_work();
}

void Watcher::sleep(int events, int rdma_events, Nanoseconds limit) {
  std::array<pollfd, 3> sources{
      {{alarm_.get(), POLLIN, 0}, {events, POLLIN, 0}, {rdma_events, POLLIN, 0}}};
  const auto milliseconds = std::chrono::ceil<std::chrono::milliseconds>(limit).count();
  ::poll(sources.data(), sources.size(), limit == forever ? -1 : static_cast<int>(milliseconds));
  eventfd_t count = 0;
  if (sources[0].revents != 0) eventfd_read(alarm_.get(), &count);
}

void Watcher::run() {
  ask_for_prompt_wakeups();
  const Nanoseconds period = Nanoseconds(std::chrono::seconds(settings::network_timeout.value())) /
                             NetworkChannel::checks_per_timeout;
  auto checked_at = Clock::now();
  while (!is_stopping_) {
    is_armed_ = false;
    const bool is_polled = has_polled_.exchange(false);
    // A rank that is not in MPI cannot hang there, so it needs no timer.
    const bool is_in_mpi = is_polled || mailbox_.waiters.has_sleepers() || network_.is_closing() ||
                           Clock::now() - Clock::time_point(left_at_) < period;
    is_untimed_ = !is_in_mpi && period.count() != 0;
    const bool is_due = is_in_mpi && period.count() != 0 && Clock::now() - checked_at >= period;
    int events = -1;
    if (!is_polled || is_due) {
      const std::lock_guard guard(engine_mutex);
      assume_engine_lock();
      if (is_due) {
        network_.check_liveness();
        checked_at = Clock::now();
      }
      if (serve_()) {
        mailbox_.waiters.ring();
        continue;
      }
      if (!is_polled && (events = arm()) < 0) continue;
      rdma_events_ = rdma::event_descriptor();
      is_armed_ = !is_polled;
      // A thread may have polled just before the lock was ours, and will not say so again.
      if (has_polled_) continue;
    }
    const auto until_due = [&] {
      return std::max<Nanoseconds>(checked_at + period - Clock::now(), nap);
    };
    sleep(events, events < 0 ? -1 : rdma_events_,
          is_polled                          ? nap
          : is_in_mpi && period.count() != 0 ? until_due()
                                             : forever);
  }
}

}  // namespace transom::transport
