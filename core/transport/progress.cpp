// Who serves the channels: a thread that waits or polls, and the progress thread when there is
// none.
#include <sched.h>

#include <mutex>

#include "base/threads.hpp"
#include "base/wait_timer.hpp"
#include "transport/key_renewal.hpp"
#include "transport/lifecycle.hpp"
#include "transport/long_wait.hpp"
#include "transport/polling_note.hpp"
#include "transport/rdma.hpp"
#include "transport/state.hpp"

namespace transom::transport {
namespace {

constexpr Nanoseconds nap = std::chrono::microseconds(250);
constexpr unsigned idle_polls_before_chasing = 32;

/// Returns true if anything moved.
bool serve() noexcept NEEDS_ENGINE_LOCK {
  try {
    bool has_moved = state->shared.poll();
    if (state->network) {
      has_moved |= state->network->poll();
      has_moved |= rdma::progress();
    }
    if (!state->outbox.is_empty()) has_moved |= state->outbox.drain();
    if (Service *service = state->service.load(std::memory_order_relaxed)) service->serve();
    if (state->network) state->network->push();
    return has_moved;
  } catch (const std::exception &error) {
    die(text("rank ", state->rank, " cannot handle a message: ", error.what()));
  }
}

bool has_work() {
  return state->host.own_mailbox().ring.front() != nullptr || state->network ||
         !state->outbox.is_empty() || state->service.load(std::memory_order_relaxed) != nullptr;
}

bool try_serve() {
  if (!has_work() || !engine_mutex.try_lock()) return false;
  assume_engine_lock();
  if (state->watcher) state->watcher->note_poll();
  const bool has_moved = serve();
  engine_mutex.unlock();
  if (has_moved) state->host.own_mailbox().waiters.ring();
  return has_moved;
}

bool advance_tasks() {
  bool has_moved = false;
  for (Task *task : state->tasks) {
    if (!task->is_ready()) continue;
    task->advance();
    has_moved = true;
  }
  return has_moved;
}

bool is_any_task_ready() {
  return std::any_of(state->tasks.begin(), state->tasks.end(),
                     [](const Task *task) { return task->is_ready(); });
}

/// Returns true if the caller may only nap.
bool chase() {
  const std::lock_guard guard(engine_mutex);
  assume_engine_lock();
  return state->shared.chase() || state->service.load(std::memory_order_relaxed) != nullptr;
}

/// Returns true if something woke it, and not the clock.
bool sleep_unless(FunctionRef<bool()> condition, LongWait &wait, Nanoseconds longest) {
  const Nanoseconds limit = std::min(longest, wait.review());
  Doorbell &bell = state->host.own_mailbox().waiters;
  const auto ticket = bell.prepare();
  const bool may_only_nap = chase();
  const std::optional<int> departed = [&] {
    const std::lock_guard guard(engine_mutex);
    assume_engine_lock();
    return wait.find_departed();
  }();
  if (condition() || is_any_task_ready() || state->host.own_mailbox().ring.front() != nullptr) {
    bell.cancel();
    return true;
  }
  if (departed) wait.end_job(*departed);
  if (state->watcher) state->watcher->take_over();
  return bell.sleep(ticket, may_only_nap ? std::min(nap, limit) : limit);
}

/// It reads the heap only with the lock held, since the holder may be swapping pages there.
void run_progress_thread(Mailbox &mailbox) {
  ask_for_prompt_wakeups();
  Backoff backoff;
  while (true) {
    const auto ticket = mailbox.progress_thread.prepare();
    bool has_moved = false;
    bool has_backlog = false;
    bool has_service = false;
    {
      const std::lock_guard guard(engine_mutex);
      assume_engine_lock();
      if (state->is_stopping) return mailbox.progress_thread.cancel();
      has_moved = may_have_stale_keys();
      if (has_moved) await_stale_keys();
      has_moved |= serve();
      if (state->watcher) state->watcher->keep_armed();
      has_backlog = !state->outbox.is_empty();
      has_service = state->service != nullptr;
    }
    if (has_moved) {
      mailbox.waiters.ring();
      backoff.reset();
    }
    if (!mailbox.is_attended.load(std::memory_order_relaxed) &&
        (mailbox.ring.front() != nullptr || (has_backlog && backoff.pause()))) {
      mailbox.progress_thread.cancel();
      continue;
    }
    // Whoever needs more from this rank will ring again, so only a service needs a timer.
    mailbox.progress_thread.sleep(ticket, has_service ? nap : forever);
  }
}

}  // namespace

bool serve_channels() noexcept { return serve(); }

void start_progress_thread() {
  rdma::start_listening();
  if (state->network && !state->watcher) {
    state->watcher = std::make_unique<Watcher>(*state->network, state->host.own_mailbox(), serve);
  }
  if ((state->size > 1 || state->has_met_other_jobs) && !state->progress_thread.joinable()) {
    state->progress_thread = start_library_thread(
        "transom", [&mailbox = state->host.own_mailbox()] { run_progress_thread(mailbox); });
  }
}

void begin_leaving() {
  const EngineLock lock;
  state->departures.begin_leaving();
  state->connections.begin_leaving();
}

void leave_other_jobs() { state->connections.leave(); }

void stop() {
  {
    const EngineLock lock;
    state->departures.end_leaving();
  }
  wait_until([] { return state->outbox.is_empty(); }, [] { return text("for its last sends"); });
  if (state->network) {
    {
      const EngineLock lock;
      state->network->begin_closing();
      state->network->push();
    }
    // Nobody closes a connection until every rank has had its last message. The watcher serves.
    state->watcher->take_over();
    if (state->job_spans_hosts()) state->launcher.fence();
  }
  state->is_stopping = true;
  wake_service(state->rank);
  if (state->progress_thread.joinable()) state->progress_thread.join();
  state->watcher.reset();
  rdma::stop();
  state->connections.lifelines.reset();
  state->network.reset();
}

bool wants_poll() { return has_work() || is_oversubscribed(); }

void poll(bool is_waiting) {
  [[gnu::tls_model("initial-exec")]] thread_local unsigned idle_polls = 0;
  const Watcher::Visit visit(state->watcher.get());
  const bool has_served = try_serve();
  if (advance_tasks() || has_served) {
    idle_polls = 0;
    return;
  }
  note_idle_poll();
  if (is_oversubscribed() || ++idle_polls % idle_polls_before_chasing == 0) {
    // The caller may be in a loop that waits for a rank which has no core, or for a progress
    // thread.
    if (chase() || (is_waiting && is_oversubscribed())) sched_yield();
  }
}

namespace {

/// `next_review` returns how long the wait may sleep.
template <class NextReview>
[[gnu::noinline]] void wait(FunctionRef<bool()> condition, FunctionRef<std::string()> subject,
                            NeededRanks needed, NextReview next_review) {
  const Watcher::Visit visit(state->watcher.get());
  std::atomic<bool> &is_attended = state->host.own_mailbox().is_attended;
  LongWait long_wait(subject, needed);
  Backoff backoff;
  WaitTimer timer;
  do {
    if (!is_attended.load(std::memory_order_relaxed)) {
      is_attended.store(true, std::memory_order_relaxed);
    }
    const Nanoseconds longest_sleep = next_review();
    const bool has_served = try_serve();
    if (advance_tasks() || has_served) {
      backoff.reset();
      continue;
    }
    if (backoff.is_overdue()) {
      timer.start();
      state->host.note_overdue_wait();
      chase();
    }
    // After network traffic this thread polls again, which is quicker than the watcher's wake-ups.
    if (!backoff.pause() && sleep_unless(condition, long_wait, longest_sleep) && state->network)
      backoff.reset();
  } while (!condition());
  is_attended.store(false, std::memory_order_relaxed);
}

}  // namespace

[[gnu::flatten]] void wait_until(FunctionRef<bool()> condition, FunctionRef<std::string()> subject,
                                 NeededRanks needed) {
  if (condition()) return;
  // In a stream, the message is there already.
  if (!state->network && try_serve() && !is_any_task_ready() && condition()) return;
  wait(condition, subject, needed, [] { return forever; });
}

void wait_and_review(FunctionRef<bool()> condition, FunctionRef<std::string()> subject,
                     Review review) {
  if (condition()) return;
  const auto began_at = Clock::now();
  Nanoseconds due{};
  wait(condition, subject, no_needed_ranks, [&] {
    const Nanoseconds waited = Clock::now() - began_at;
    if (waited >= due) due = waited + std::min(review(waited), forever - waited);
    return due - waited;
  });
}

}  // namespace transom::transport
