// Local and remote completion.
#include "base/pool.hpp"
#include "rma/window.hpp"

namespace transom::rma {

using transport::EngineLock;

void Window::await(int rank, const Link::Goal &goal) {
  const Link &link = *targets_[rank].link;
  transport::wait_until([&] { return link.has_met(goal); },
                        [&] {
                          return text(
                              "on ", description(), ", target ", rank,
                              link.is_awaiting_lock() ? ", for its lock" : ", for an answer");
                        });
}

/// Needs the engine lock.
Link::Goal Window::goal_for(int rank, Completion completion) {
  Link &link = link_to(rank);
  return completion == Completion::remote ? link.remote_goal() : link.local_goal();
}

void Window::settle(int rank, Completion completion) {
  Link::Goal goal{};
  {
    const EngineLock lock;
    goal = goal_for(rank, completion);
  }
  await(rank, goal);
}

/// Needs the engine lock.
void Window::collect(int rank) {
  Target &target = targets_[rank];
  if (target.link->is_settled()) target.is_messaging.store(false, std::memory_order_release);
  target.link->raise_refusal();
}

void Window::finish_messages(int rank, Completion completion) {
  if (!targets_[rank].is_messaging.load(std::memory_order_acquire)) return;
  settle(rank, completion);
  const EngineLock lock;
  collect(rank);
}

void Window::finish_all_messages(Completion completion) {
  if (!is_messaging_.load(std::memory_order_acquire)) return;
  PooledVector<std::pair<int, Link::Goal>> goals;
  {
    // Every target is asked before any is awaited, so the round trips overlap.
    const EngineLock lock;
    goals.reserve(messaged_.size());
    for (const int rank : messaged_) goals.emplace_back(rank, goal_for(rank, completion));
  }
  for (const auto &[rank, goal] : goals) await(rank, goal);

  const EngineLock lock;
  for (const int rank : messaged_) collect(rank);
  std::erase_if(messaged_, [&](int rank) {
    targets_[rank].is_listed = targets_[rank].is_messaging.load(std::memory_order_relaxed);
    return !targets_[rank].is_listed;
  });
  is_messaging_.store(!messaged_.empty(), std::memory_order_release);
}

/// Ends an epoch even if a transfer was refused, since other ranks may be waiting for that.
void Window::finish_all_messages_then(FunctionRef<void()> end_epoch) {
  try {
    finish_all_messages(Completion::remote);
  } catch (const Error &) {
    end_epoch();
    throw;
  }
  end_epoch();
}

void Window::finish_mapped(Completion completion) {
  if (completion == Completion::remote) complete_mapped_operations();
  if (count_quick_flush()) return;
  this_thread.quick_flushes = UINT8_MAX;
  // A thread that keeps reading one place is waiting for another rank, which may need its core.
  const void *read = std::exchange(this_thread.last_read, nullptr);
  transport::poll(std::exchange(this_thread.polled_read, read) == read && read != nullptr);
}

void Window::flush(int rank, Completion completion) {
  if (rank == no_process) return;
  if (!checked_target(rank).is_locked() && epoch_ < Epoch::lock_all) {
    fail(ErrorClass::rma_sync, "rank ", rank, " of ", description(),
         " is not locked: ", describe_epoch());
  }
  finish_messages(rank, completion);
  finish_mapped(completion);
}

void Window::flush_all(Completion completion) {
  if (epoch_ < Epoch::lock_all && !holds_any_lock()) {
    fail(ErrorClass::rma_sync, "no rank of ", description(), " is locked: ", describe_epoch());
  }
  finish_all_messages(completion);
  finish_mapped(completion);
}

void Window::sync() {
  // Programs call this in a loop until another rank's put arrives.
  this_thread.quick_flushes = UINT8_MAX;
  transport::poll();
  full_fence();
}

}  // namespace transom::rma
