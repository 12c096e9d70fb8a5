#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "comm/communicator.hpp"
#include "datatype/kernels.hpp"
#include "rma/access_section.hpp"
#include "rma/server.hpp"
#include "rma/target.hpp"
#include "rma/window_memory.hpp"

namespace transom::rma {

enum class Flavour { created, allocated, dynamic, shared };

/// What one rank brings to the making of a window.
struct WindowSpec {
  Flavour flavour = Flavour::dynamic;
  void *base = nullptr;
  std::int64_t size = 0;
  std::int64_t unit = 1;
  std::uint64_t alignment = 1;
  bool may_be_scattered = false;
  bool may_adopt = true;
  /// A fault in this rank's arguments. The other ranks must hear of it, or they would hang.
  std::optional<Error> fault{};
};

struct Segment {
  void *base = nullptr;
  std::int64_t size = 0;
  std::int64_t unit = 1;
};

/// One rank's side of a window: one state machine for all kinds of epoch, over the two routes.
/// Each group of functions names the file that defines it.
class Window {
 public:
  // creation.cpp
  /// Collective. It succeeds or fails on every rank alike.
  Window(comm::Communicator &communicator, WindowSpec spec);
  /// Local: close() or the job's last barrier has shown that nobody uses this rank's memory.
  ~Window();
  Window(const Window &) = delete;
  Window &operator=(const Window &) = delete;
  void require_no_epoch();
  /// Collective. If it raises a refusal, it is done all the same, and a second call is local.
  void close();
  /// Local. Ends what this rank has left open, before the job's last barrier.
  void abandon();

  // window.cpp
  int rank() const { return rank_; }
  int size() const { return size_; }
  Flavour flavour() const { return flavour_; }
  void *base() const { return base_; }
  const comm::GroupPtr &group() const { return group_; }
  void set_name(std::string name);
  void attach(const void *address, std::int64_t size);
  void detach(const void *address);
  /// The memory of a rank that loads and stores can reach for the window's life, if it has any.
  Segment shared_segment(int rank);
  std::shared_ptr<void> hold_memory() const { return memory_; }
  RouteReport report_route();

  // access.cpp
  /// Checks a transfer and starts it. A null request is complete already.
  RequestPtr issue(const Transfer &transfer, bool wants_request = false);
  /// The fast path: if the epoch is open and the last route leads to these bytes, it calls
  /// `access(address, touched, control)`. Anything else, errors included, is left to issue().
  template <class Access>
  [[gnu::always_inline]] bool try_mapped(int rank, std::int64_t displacement, std::int64_t bytes,
                                         Access access);

  // completion.cpp
  enum class Completion { local, remote };
  void flush(int rank, Completion completion);
  /// The try_ functions are fast paths too. They return false, having done nothing, on any doubt.
  bool try_flush(int rank, Completion completion);
  void flush_all(Completion completion);
  bool try_flush_all(Completion completion);
  static void sync();
  static bool try_sync();

  // passive.cpp
  void lock(LockKind kind, int rank, bool is_unchecked);
  bool try_lock(LockKind kind, int rank);
  void unlock(int rank);
  bool try_unlock(int rank);
  void lock_all(bool is_unchecked);
  void unlock_all();
  /// The info key no_locks.
  void forbid_locks(bool is_forbidden);

  // active.cpp
  void fence(bool is_last);
  void post(const comm::Group &origins);
  void start(const comm::Group &targets, bool is_unchecked);
  void complete();
  void wait();
  bool test();

  // notification.cpp
  /// Collective.
  void set_notification_count(int count);
  int notification_count(int rank);
  RequestPtr issue_and_notify(const Transfer &transfer, int index, bool wants_request);
  std::int64_t notification_value(int index, bool resets);
  std::int64_t wait_for_notifications(int index, std::int64_t threshold);

  // window.cpp: for the engine's callbacks, so with its lock held.
  void receive(const Header &header, const transport::Fragment &fragment);
  Address address_of(int rank) const {
    return {targets_[rank].peer, targets_[rank].window_id, rank_};
  }
  bool shares_host_with(int rank) const { return targets_[rank].control != nullptr; }
  std::string describe_excess(int rank, Range touched) const;
  void wake_lock_waiters(int rank);
  void count_notification(std::int64_t index);

 private:
  /// The access epoch that covers every target, if there is one. After a fence, the first
  /// transfer begins an epoch; until then a lock or a start may begin one instead.
  enum class Epoch : std::uint8_t { none, start, after_fence, fence, lock_all, unchecked_lock_all };
  struct Card;

  // creation.cpp
  Card prepare(WindowSpec &spec);
  void share_one_segment(comm::Communicator &communicator, std::vector<Card> &cards,
                         std::optional<Error> &fault);
  std::uint64_t expose(std::int64_t size, bool may_adopt);
  void connect(const std::vector<Card> &cards);
  void lease_borrowed_memory();
  void release();

  // window.cpp
  Target &checked_target(int rank);
  std::string description() const;
  std::string describe_epoch();
  bool holds_any_lock();
  void require_no_access_epoch(const char *action);

  // access.cpp
  void require_access(int rank, const Target &target);
  void check_bounds(const Transfer &transfer, const Place &place);
  void note_transfer() {
    if (epoch_ == Epoch::after_fence) epoch_ = Epoch::fence;
  }
  RequestPtr place_and_issue(const Transfer &transfer, bool wants_request);
  bool perform_on(const Route &route, const Transfer &transfer, const Place &place);
  RequestPtr route_and_issue(const Transfer &transfer, const Place &place, bool wants_request);
  Directory &directory_of(int rank);
  Range find_region(int rank, std::int64_t offset, bool trusts_directory);
  Link &link_to(int rank);
  Link &begin_message(int rank);

  // completion.cpp
  Link::Goal goal_for(int rank, Completion completion);
  void await(int rank, const Link::Goal &goal);
  void settle(int rank, Completion completion);
  void collect(int rank);
  void finish_messages(int rank, Completion completion);
  void finish_all_messages(Completion completion);
  void finish_all_messages_then(FunctionRef<void()> end_epoch);
  static void finish_mapped(Completion completion);

  // passive.cpp
  void require_locks_allowed(bool is_unchecked);
  void acquire(LockKind kind, int rank);
  void release_lock(LockKind kind, int rank);
  void send_after_reads(int rank, FunctionRef<void(Link &)> send);

  // active.cpp
  void translate(const comm::Group &group, std::vector<int> &ranks) const;
  void await_post(int rank);
  void barrier();
  void barrier_between_hosts();

  // notification.cpp
  NotificationCounter &own_notification(std::int64_t index);

  std::unique_ptr<Target[]> targets_;
  int size_;
  int rank_;
  Relaxed<Epoch> epoch_;
  Relaxed<bool> are_locks_forbidden_;
  /// Set by a lock, and cleared by whoever finds that none is held, so that no count is needed.
  Relaxed<bool> may_hold_locks_;
  /// As above, and also locks are allowed and the job has one host.
  Relaxed<bool> locks_quickly_;
  Relaxed<int> last_locked_;
  std::atomic<bool> is_messaging_{false};
  Flavour flavour_;
  Control *control_ = nullptr;
  void *base_ = nullptr;
  comm::GroupPtr group_;
  comm::Context context_ = 0;
  std::optional<std::uint32_t> id_;

  /// The ranks on this host, and the first rank on each host.
  std::vector<int> neighbours_;
  std::vector<int> host_leaders_;
  std::uint32_t barriers_ = 0;
  bool is_closed_ = false;
  std::vector<int> started_;
  std::vector<int> posted_;
  Relaxed<bool> is_exposed_;
  /// The program has pointers into other ranks' memory, so MPI_Win_start must wait for posts.
  Relaxed<bool> is_loaded_directly_;
  std::uint32_t expected_completions_ = 0;

  std::shared_ptr<WindowMemory> memory_ = std::make_shared<WindowMemory>();
  memory::SharedBlock notification_block_;
  std::vector<std::shared_ptr<std::byte>> notification_views_;
  std::unique_ptr<comm::Communicator> communicator_;

  mutable std::mutex mutex_;
  std::string name_;

  // The engine lock guards the rest.
  std::optional<Exposure> exposure_;
  std::optional<Server> server_;
  std::vector<int> messaged_;
  std::vector<int> lazily_locked_;
};

template <class Access>
inline bool Window::try_mapped(int rank, std::int64_t displacement, std::int64_t bytes,
                               Access access) {
  if (static_cast<unsigned>(rank) >= static_cast<unsigned>(size_)) return false;
  const Target &target = targets_[rank];
  const Epoch epoch = epoch_;
  if (epoch < Epoch::after_fence) [[unlikely]] {
    if (!target.is_open()) return false;
  }
  Range touched;
  if (__builtin_mul_overflow(displacement, target.unit, &touched.first) ||
      __builtin_add_overflow(touched.first, bytes, &touched.end)) {
    return false;
  }
  auto *const sections = memory::section_counter;
  if (sections == nullptr) return false;
  const memory::ReadSection section(sections);
  const Route &route = *target.route.load(std::memory_order_acquire);
  if (!route.leads_to(touched)) return false;
  if (epoch == Epoch::after_fence) [[unlikely]]
    epoch_ = Epoch::fence;
  access(pointer_to(route.base + touched.first), touched, *target.control);
  return true;
}

inline bool Window::try_flush(int rank, Completion completion) {
  if (static_cast<unsigned>(rank) >= static_cast<unsigned>(size_)) return false;
  const Target &target = targets_[rank];
  if ((epoch_ < Epoch::lock_all && !target.is_locked()) ||
      target.is_messaging.load(std::memory_order_acquire) || !count_quick_flush()) {
    return false;
  }
  if (completion == Completion::remote) complete_mapped_operations();
  return true;
}

inline bool Window::try_flush_all(Completion completion) {
  if (epoch_ < Epoch::lock_all || is_messaging_.load(std::memory_order_acquire) ||
      !count_quick_flush()) {
    return false;
  }
  if (completion == Completion::remote) complete_mapped_operations();
  return true;
}

inline bool Window::try_sync() {
  if (transport::wants_poll() || !count_quick_flush()) return false;
  full_fence();
  return true;
}

inline bool Window::try_lock(LockKind kind, int rank) {
  if (static_cast<unsigned>(rank) >= static_cast<unsigned>(size_) || epoch_ != Epoch::none ||
      !locks_quickly_) {
    return false;
  }
  Target &target = targets_[rank];
  if (target.claim != Claim::none || !target.control->lock.try_lock(kind, rank_)) return false;
  target.claim = kind == LockKind::exclusive ? Claim::exclusive_lock : Claim::shared_lock;
  return true;
}

inline bool Window::try_unlock(int rank) {
  if (static_cast<unsigned>(rank) >= static_cast<unsigned>(size_)) return false;
  Target &target = targets_[rank];
  const Claim claim = target.claim;
  if (claim < Claim::shared_lock || target.control == nullptr ||
      target.is_messaging.load(std::memory_order_acquire) || !count_quick_flush()) {
    return false;
  }
  target.claim = Claim::none;
  release_lock(claim == Claim::exclusive_lock ? LockKind::exclusive : LockKind::shared, rank);
  return true;
}

inline void Window::release_lock(LockKind kind, int rank) {
  this_thread.has_stored = false;
  if (targets_[rank].control->lock.unlock(kind)) [[unlikely]]
    wake_lock_waiters(rank);
}

}  // namespace transom::rma
