#include "rma/routes/outstanding.hpp"

#include "base/pool.hpp"
#include "rma/thread_state.hpp"

namespace transom::rma {

using transport::EngineLock;

/// What a wait needs to see. Operations that other threads issue later do not move it.
struct Outstanding::Goal {
  int rank = 0;
  const Link *link = nullptr;
  Link::Goal messages{};
  const RdmaLink *rdma_link = nullptr;
  std::uint32_t operations = 0;
};

Link &Outstanding::link_to(Target &target) {
  std::shared_ptr<Link> &link = target.state().link;
  if (!link) link = std::make_shared<Link>(members_, target.rank);
  return *link;
}

RdmaLink &Outstanding::rdma_link_to(Target &target) {
  std::unique_ptr<RdmaLink> &link = target.state().rdma_link;
  if (!link) link = std::make_unique<RdmaLink>(Destination(*members_, target.rank));
  return *link;
}

void Outstanding::add(Target &target) {
  if (bool &is_listed = target.state().is_listed; !is_listed) {
    targets_.push_back(&target);
    is_listed = true;
    is_empty_.store(false, std::memory_order_relaxed);
  }
  target.is_outstanding.store(true, std::memory_order_relaxed);
}

bool Outstanding::is_awaiting_lock(Target &target) {
  return target.state().link && target.state().link->is_awaiting_lock();
}

void Outstanding::forget_if_settled(Target &target) {
  const RouteState &state = target.state();
  if ((!state.link || (state.link->is_settled() && !state.link->has_refusal())) &&
      (!state.rdma_link || state.rdma_link->is_settled())) {
    target.is_outstanding.store(false, std::memory_order_release);
  }
}

void Outstanding::collect(Target &target) {
  const std::shared_ptr<Link> &link = target.state().link;
  std::optional<Error> refusal = link ? link->take_refusal() : std::nullopt;
  forget_if_settled(target);
  if (refusal) throw std::move(*refusal);
}

Outstanding::Goal Outstanding::goal_for(Target &target, Completion completion) {
  Link *link = target.state().link.get();
  RdmaLink *rdma_link = target.state().rdma_link.get();
  Goal goal{.rank = target.rank, .link = link, .rdma_link = rdma_link};
  if (link != nullptr) {
    if (completion == Completion::ordered) link->hold_back_rdma();
    goal.messages = completion == Completion::remote ? link->remote_goal() : link->local_goal();
  }
  if (rdma_link != nullptr) {
    goal.operations =
        completion == Completion::local ? rdma_link->local_goal() : rdma_link->remote_goal();
  }
  return goal;
}

void Outstanding::await(const Goal &goal) const {
  if (goal.link != nullptr) goal.link->await(goal.messages);
  if (goal.rdma_link == nullptr) return;
  transport::wait_until(
      [&] { return goal.rdma_link->has_met(goal.operations); },
      [&] { return text("on ", members_->description(), ", target ", goal.rank, ", for RDMA"); });
}

void Outstanding::settle(Target &target, Completion completion) {
  if (!target.is_outstanding.load(std::memory_order_acquire)) return;
  Goal goal;
  {
    const EngineLock lock;
    goal = goal_for(target, completion);
  }
  await(goal);
}

void Outstanding::settle_what_messages_could_pass(Target &target) {
  if (!target.is_outstanding.load(std::memory_order_acquire)) return;
  Goal goal{.rank = target.rank};
  {
    const EngineLock lock;
    const RouteState &state = target.state();
    if (state.link && state.link->has_large_fetch()) {
      goal.link = state.link.get();
      goal.messages = state.link->local_goal();
    }
    goal.rdma_link = state.rdma_link.get();
    if (state.rdma_link) goal.operations = state.rdma_link->remote_goal();
  }
  await(goal);
}

void Outstanding::hasten_all() {
  if (is_empty()) return;
  const EngineLock lock;
  for (Target *target : targets_) {
    if (const auto &rdma_link = target->state().rdma_link) rdma_link->remote_goal();
  }
}

void Outstanding::flush(Target &target, Completion completion) {
  if (!target.is_outstanding.load(std::memory_order_acquire)) return;
  settle(target, completion);
  const EngineLock lock;
  collect(target);
  // A program that flushes single targets must get back to the fast paths too.
  while (!targets_.empty() && !targets_.back()->is_outstanding.load(std::memory_order_relaxed)) {
    targets_.back()->state().is_listed = false;
    targets_.pop_back();
  }
  is_empty_.store(targets_.empty(), std::memory_order_release);
}

void Outstanding::flush_all(Completion completion) {
  if (is_empty()) return;
  PooledVector<Goal> goals;
  {
    // Every target is asked before any is awaited, so the round trips overlap.
    const EngineLock lock;
    goals.reserve(targets_.size());
    for (Target *target : targets_) goals.push_back(goal_for(*target, completion));
  }
  for (const Goal &goal : goals) await(goal);

  const EngineLock lock;
  for (Target *target : targets_) collect(*target);
  for (Target *target : targets_)
    target->state().is_listed = target->is_outstanding.load(std::memory_order_relaxed);
  std::erase_if(targets_, [](const Target *target) {
    return !target->is_outstanding.load(std::memory_order_relaxed);
  });
  is_empty_.store(targets_.empty(), std::memory_order_release);
}

void Outstanding::flush_all_then(Completion completion, FunctionRef<void()> end_epoch) {
  try {
    flush_all(completion);
  } catch (const Error &) {
    end_epoch();
    throw;
  }
  end_epoch();
}

void finish_mapped(Completion completion) {
  if (completion == Completion::remote) complete_mapped_operations();
  if (count_quick_flush()) return;
  this_thread.quick_flushes = UINT8_MAX;
  // A thread that keeps reading one place is waiting for another rank, which may need its core.
  const void *read = std::exchange(this_thread.last_read, nullptr);
  transport::poll(std::exchange(this_thread.polled_read, read) == read && read != nullptr);
}

}  // namespace transom::rma
