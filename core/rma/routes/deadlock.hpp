#pragma once

#include <memory>
#include <set>
#include <string>
#include <vector>

#include "rma/routes/wire.hpp"

// Finds cycles of locks by edge chasing, as Chandy, Misra and Haas do. A thread that has waited
// long for a lock sends a probe to the owner of each lock that it holds. The owner passes it to
// those that wait for that lock, and they do the same. A probe that comes home has found a cycle.
namespace transom::rma::deadlock {

struct HeldLock {
  std::shared_ptr<const Members> window;
  int target;
  LockKind kind;
};

class Holder {
 public:
  /// Only those that have been granted.
  virtual void list_locks_of_this_thread(std::vector<HeldLock> &locks) NEEDS_ENGINE_LOCK = 0;

 protected:
  ~Holder() = default;
};

void add(Holder &holder) NEEDS_ENGINE_LOCK;
void remove(Holder &holder) NEEDS_ENGINE_LOCK;

/// Lives while this thread waits for one lock.
class LockWait {
 public:
  LockWait(const Members &window, int target) : window_(window), target_(target) {}
  ~LockWait();
  LockWait(const LockWait &) = delete;
  LockWait &operator=(const LockWait &) = delete;

  /// Returns how soon it must be called again.
  Nanoseconds review(Nanoseconds waited) WITHOUT_ENGINE_LOCK;

  /// Handles a probe that a lock's owner has passed on. It ends the job if that shows a cycle.
  static void receive(const Header &probe, std::string_view path) NEEDS_ENGINE_LOCK;

 private:
  void send_probes(std::int64_t sender, std::int64_t round,
                   std::string_view path) const NEEDS_ENGINE_LOCK;

  const Members &window_;
  int target_;
  const char *call_ = "";
  /// Random once it takes part, and zero until then.
  std::int64_t number_ = 0;
  std::int64_t round_ = 0;
  /// How long it had waited when it last saw another thread run.
  Nanoseconds others_ran_at_{};
  std::vector<HeldLock> held_;
  /// The probes that it has passed on since its own last round.
  std::set<std::pair<std::int64_t, std::int64_t>> seen_;
};

}  // namespace transom::rma::deadlock
