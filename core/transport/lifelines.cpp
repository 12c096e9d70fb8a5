#include "transport/lifelines.hpp"

#include <fcntl.h>
#include <pthread.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>

#include <array>

#include "base/error.hpp"
#include "base/threads.hpp"

namespace transom::transport {
namespace {

constexpr std::uint64_t no_job = 0;

void await_hang_ups(int events, Lifelines::Handler on_hang_up) {
  for (epoll_event event{};;) {
    if (epoll_wait(events, &event, 1, -1) != 1) continue;
    if (event.data.u64 == no_job) return;
    on_hang_up(event.data.u64);
  }
}

}  // namespace

int own_lifeline() {
  static std::array<int, 2> ends = [] {
    std::array<int, 2> created{};
    if (pipe2(created.data(), O_CLOEXEC) != 0) fail_system("create a pipe");
    // A child of this process must not keep it from hanging up.
    pthread_atfork(nullptr, nullptr, [] { close(std::exchange(ends[1], -1)); });
    return created;
  }();
  return ends[0];
}

Lifelines::Lifelines(Handler on_hang_up)
    : events_(epoll_create1(EPOLL_CLOEXEC)), stop_(eventfd(0, EFD_CLOEXEC)) {
  if (!events_ || !stop_) fail_system("open the descriptors that watch other jobs");
  watch(stop_.get(), no_job);
  thread_ = start_library_thread(
      "transom-jobs", [events = events_.get(), on_hang_up] { await_hang_ups(events, on_hang_up); });
}

Lifelines::~Lifelines() {
  eventfd_write(stop_.get(), 1);
  thread_.join();
}

void Lifelines::watch(int lifeline, std::uint64_t job) const {
  epoll_event wanted{EPOLLIN | EPOLLONESHOT, {.u64 = job}};
  if (epoll_ctl(events_.get(), EPOLL_CTL_ADD, lifeline, &wanted) != 0) {
    fail_system("watch another job");
  }
}

void Lifelines::unwatch(int lifeline) const {
  epoll_ctl(events_.get(), EPOLL_CTL_DEL, lifeline, nullptr);
}

}  // namespace transom::transport
