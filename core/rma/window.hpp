#pragma once

#include <memory>
#include <string>

#include "base/likely.hpp"
#include "memory/read_section.hpp"
#include "rma/builder.hpp"
#include "rma/epoch_state.hpp"
#include "rma/routes/inbox.hpp"
#include "rma/routes/mapped.hpp"
#include "rma/routes/rdma.hpp"
#include "rma/sync/active.hpp"
#include "rma/sync/notifications.hpp"
#include "rma/sync/passive.hpp"
#include "rma/target_table.hpp"
#include "rma/thread_state.hpp"

namespace transom::rma {

struct Segment {
  void *base = nullptr;
  std::int64_t size = 0;
  std::int64_t unit = 1;
};

/// One rank's side of a window. Each call asks the epoch state whether it is legal, and then a
/// protocol or a route to carry it out.
///
/// The try_ functions are the fast paths on mapped memory. On any doubt, errors included, they
/// return false, having done nothing.
class Window {
 public:
  using Completion = rma::Completion;

  /// Collective. It succeeds or fails on every rank alike. Destroying it is local: close() or the
  /// job's last barrier has shown that nobody uses this rank's memory.
  Window(comm::Communicator &communicator, WindowSpec spec);
  void require_no_epoch() { epochs_.check_free(); }
  /// Collective. If it raises a refusal, it is done all the same, and a second call is local.
  void close();
  /// Local. Ends what this rank has left open, before the job's last barrier.
  void abandon();

  int rank() const { return members_->rank; }
  int size() const { return members_->size; }
  Flavour flavour() const { return members_->flavour; }
  void *base() const { return members_->base; }
  const comm::GroupPtr &group() const { return members_->group; }
  /// Whether any rank's WindowSpec was.
  bool is_marked() const { return is_marked_; }
  void set_name(std::string name) { members_->set_name(std::move(name)); }
  void attach(const void *address, std::int64_t size);
  void detach(const void *address);
  /// The memory of a rank that loads and stores can reach for the window's life, if it has any.
  Segment shared_segment(int rank);
  std::shared_ptr<void> hold_memory() const { return memory_; }
  RouteReport report_route();

  /// Checks a transfer and starts it. A null request is complete already.
  RequestPtr issue(const Transfer &transfer, bool wants_request = false);
  /// If the epoch is open and the target's last span holds these bytes, it returns
  /// `access(address, touched, control)`.
  template <class Access>
  [[gnu::always_inline]] bool try_mapped(int rank, std::int64_t displacement, std::int64_t bytes,
                                         Access access);
  /// The same, also for a fence's first transfer, which changes the epoch's state.
  template <class Access>
  [[gnu::always_inline]] bool try_mapped_in_any_epoch(int rank, std::int64_t displacement,
                                                      std::int64_t bytes, Access access);
  /// Whether accumulates on this type must go through the target's adapter.
  bool leaves_to_adapter(const datatype::Datatype &type) const {
    return !LIKELY(atomicity_ == Atomicity::stripes) && RdmaRoute::has_atomics_for(type);
  }

  void flush(int rank, Completion completion);
  bool try_flush(int rank, Completion completion);
  void flush_all(Completion completion);
  bool try_flush_all(Completion completion);
  void sync();
  static bool try_sync();

  void lock(LockKind kind, int rank, bool is_unchecked);
  bool try_lock(LockKind kind, int rank);
  void unlock(int rank);
  bool try_unlock(int rank);
  void lock_all(bool is_unchecked);
  void unlock_all();
  /// The info key no_locks.
  void forbid_locks(bool is_forbidden) { epochs_.forbid_locks(is_forbidden); }

  void fence(bool is_last);
  void post(const comm::Group &origins);
  void start(const comm::Group &targets, bool is_unchecked);
  void complete();
  void wait();
  bool test();

  RequestPtr issue_and_notify(const Transfer &transfer, int index, bool wants_request);
  Notifications &notifications() { return notifications_; }
  /// For tests that play another rank.
  Inbox &inbox() { return inbox_; }

 private:
  explicit Window(Builder &&builder);
  template <class Access>
  [[gnu::always_inline]] static bool try_on_last_span(const Target &target,
                                                      std::int64_t displacement, std::int64_t bytes,
                                                      Access access);
  RequestPtr issue(Target &target, const Transfer &transfer, Purpose purpose);
  void prepare_access(Target &target, const Transfer &transfer, const Place &place);

  const std::shared_ptr<Members> members_;
  const std::shared_ptr<WindowMemory> memory_;
  const ExposurePtr exposure_;
  Outstanding outstanding_;
  Bounds bounds_;
  MessagedRoute messaged_;
  MappedRoute mapped_;
  RdmaRoute rdma_;
  TargetTable targets_;
  EpochState epochs_;
  Atomicity atomicity_ = Atomicity::stripes;
  const int own_rank_;
  const bool is_marked_;
  bool is_closed_ = false;
  Passive passive_;
  Active active_;
  Notifications notifications_;
  /// Last, so that messages stop arriving before the rest goes.
  Inbox inbox_;
};

template <class Access>
inline bool Window::try_on_last_span(const Target &target, std::int64_t displacement,
                                     std::int64_t bytes, Access access) {
  Range touched;
  if (__builtin_mul_overflow(displacement, target.unit, &touched.first) ||
      __builtin_add_overflow(touched.first, bytes, &touched.end)) [[unlikely]] {
    return false;
  }
  if (touched.size() != bytes) __builtin_unreachable();
  auto *const sections = memory::section_counter;
  if (sections == nullptr) [[unlikely]]
    return false;
  const memory::ReadSection section(sections);
  const MappedSpan &span = *target.span.load(std::memory_order_acquire);
  return LIKELY(span.leads_to(touched)) &&
         access(pointer_to(span.base + touched.first), touched, *target.control);
}

template <class Access>
inline bool Window::try_mapped(int rank, std::int64_t displacement, std::int64_t bytes,
                               Access access) {
  const Target *target = targets_.find_neighbour(rank);
  return LIKELY(target != nullptr && epochs_.allows_transfer(target->claim)) &&
         try_on_last_span(*target, displacement, bytes, access);
}

template <class Access>
inline bool Window::try_mapped_in_any_epoch(int rank, std::int64_t displacement, std::int64_t bytes,
                                            Access access) {
  const Target *target = targets_.find_neighbour(rank);
  if (target == nullptr) [[unlikely]]
    return false;
  if (epochs_.allows_transfer(target->claim)) [[likely]]
    return try_on_last_span(*target, displacement, bytes, access);
  // A copy of its own for a fence's first transfer leaves the common one more registers.
  if (!epochs_.is_after_fence() || !try_on_last_span(*target, displacement, bytes, access))
    return false;
  epochs_.note_transfer();
  return true;
}

inline bool Window::try_flush(int rank, Completion completion) {
  // Under MPI_Win_lock_all with nothing outstanding, the target need not even be looked up.
  if (epochs_.is_all_locked() && outstanding_.is_empty()) [[likely]] {
    if (static_cast<unsigned>(rank) >= static_cast<unsigned>(targets_.window_size())) [[unlikely]]
      return false;
  } else {
    const Target *target = targets_.find_neighbour(rank);
    if (target == nullptr || !epochs_.allows_flush(target->claim) ||
        target->is_outstanding.load(std::memory_order_acquire)) [[unlikely]] {
      return false;
    }
  }
  if (!count_quick_flush()) [[unlikely]]
    return false;
  if (completion == Completion::remote) complete_mapped_operations();
  return true;
}

inline bool Window::try_flush_all(Completion completion) {
  if (!epochs_.is_all_locked() || !outstanding_.is_empty() || !count_quick_flush()) [[unlikely]]
    return false;
  if (completion == Completion::remote) complete_mapped_operations();
  return true;
}

inline bool Window::try_sync() {
  if (transport::wants_poll() || !count_quick_flush()) return false;
  full_fence();
  return true;
}

inline bool Window::try_lock(LockKind kind, int rank) {
  Target *target = targets_.find_neighbour(rank);
  if (target == nullptr || !epochs_.locks_quickly() || this_thread.has_unconfirmed_lock ||
      target->claim != Claim::none || !target->control->lock.try_lock(kind, own_rank_))
      [[unlikely]] {
    return false;
  }
  Passive::claim(*target, kind);
  return true;
}

inline bool Window::try_unlock(int rank) {
  Target *target = targets_.find_neighbour(rank);
  if (target == nullptr) [[unlikely]]
    return false;
  const Claim claim = target->claim;
  if (claim < Claim::shared_lock || target->is_outstanding.load(std::memory_order_acquire) ||
      !count_quick_flush()) [[unlikely]] {
    return false;
  }
  target->claim = Claim::none;
  mapped_.release(*target, Passive::kind_of(claim));
  return true;
}

}  // namespace transom::rma
