#include "transport/network/watcher.hpp"

#include <poll.h>
#include <sys/eventfd.h>

#include <algorithm>
#include <array>
#include <mutex>

#include "base/settings.hpp"
#include "base/threads.hpp"
#include "transport/state.hpp"

namespace transom::transport {
namespace {

constexpr Nanoseconds nap = std::chrono::milliseconds(1);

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

void Watcher::sleep(int events, Nanoseconds limit) {
  std::array<pollfd, 2> sources{{{alarm_.get(), POLLIN, 0}, {events, POLLIN, 0}}};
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
    const bool is_in_mpi = is_polled || mailbox_.waiters.has_sleepers() || network_.is_closing();
    const bool is_due = is_in_mpi && period.count() != 0 && Clock::now() - checked_at >= period;
    int events = -1;
    if (!is_polled || is_due) {
      const std::lock_guard guard(engine_mutex);
      if (is_due) {
        network_.check_liveness();
        checked_at = Clock::now();
      }
      if (serve_()) {
        mailbox_.waiters.ring();
        continue;
      }
      if (!is_polled && (events = network_.arm()) < 0) continue;
      is_armed_ = !is_polled;
      // A thread may have polled just before the lock was ours, and will not say so again.
      if (has_polled_) continue;
    }
    const auto until_due = [&] {
      return std::max<Nanoseconds>(checked_at + period - Clock::now(), nap);
    };
    sleep(events, is_polled ? nap : is_in_mpi && period.count() != 0 ? until_due() : forever);
  }
}

}  // namespace transom::transport
