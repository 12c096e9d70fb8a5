#include "rma/routes/deadlock.hpp"

#include <sys/random.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <unordered_set>

#include "base/current_call.hpp"
#include "base/threads.hpp"

namespace transom::rma::deadlock {
namespace {

constexpr Nanoseconds round_length = std::chrono::seconds(1);
/// A lock counts as held by the thread that took it. Another thread may yet release it, so a
/// process with several threads takes part only once the others have not run for this long.
constexpr Nanoseconds patience_with_threads = std::chrono::seconds(8);
/// A probe is one fragment, so the report of a very long cycle is cut short.
constexpr std::size_t longest_path = transport::undivided_bytes - 1024;

struct Lists {
  std::unordered_set<Holder *> holders;
  std::unordered_set<LockWait *> waits;
};

Lists &lists() NEEDS_ENGINE_LOCK {
  static auto *instance = new Lists;
  return *instance;
}

std::int64_t draw_number() {
  std::uint64_t bits = 0;
  if (getrandom(&bits, sizeof bits, 0) < 0) fail_system("get random bytes");
  return static_cast<std::int64_t>(bits >> 1 | 1);
}

/// Whether a thread of the program's, other than this one, is on a core or wants one.
bool is_another_thread_running() {
  std::error_code error;
  for (std::filesystem::directory_iterator task("/proc/self/task", error), end;
       !error && task != end; task.increment(error)) {
    if (task->path().filename() == text(gettid())) continue;
    // The line begins "id (name) state".
    std::string line;
    std::getline(std::ifstream(task->path() / "stat"), line);
    const std::size_t name_end = line.rfind(')');
    if (name_end == std::string::npos || line.compare(name_end, 3, ") R") != 0) continue;
    const std::string_view name = std::string_view(line).substr(line.find('('));
    if (!name.starts_with("(transom)") && !name.starts_with("(transom-")) return true;
  }
  return false;
}

}  // namespace

void add(Holder &holder) { lists().holders.insert(&holder); }

void remove(Holder &holder) { lists().holders.erase(&holder); }

LockWait::~LockWait() {
  if (number_ == 0) return;
  const transport::EngineLock lock;
  lists().waits.erase(this);
}

Nanoseconds LockWait::review(Nanoseconds waited) {
  if (const Nanoseconds due = (round_ + 1) * round_length; waited < due) return due - waited;
  const std::int64_t round = waited / round_length;
  const bool has_threads = count_program_threads() != 1;
  if (has_threads && is_another_thread_running()) others_ran_at_ = waited;
  const transport::EngineLock lock;
  round_ = round;
  if (has_threads && waited - others_ran_at_ < patience_with_threads) {
    lists().waits.erase(this);
    return round_length;
  }

  held_.clear();
  seen_.clear();
  for (Holder *holder : lists().holders) holder->list_locks_of_this_thread(held_);
  // The locks that a waiting thread holds only become more, and with none it is in no cycle.
  if (held_.empty()) return round_length;
  if (number_ == 0) {
    number_ = draw_number();
    call_ = current_call;
  }
  lists().waits.insert(this);
  send_probes(number_, round_, "");
  return round_length;
}

void LockWait::send_probes(std::int64_t sender, std::int64_t round, std::string_view path) const {
  for (const HeldLock &held : held_) {
    std::string longer(path);
    if (path.size() < longest_path) {
      longer += text("\n  rank ", transport::rank(), " holds the lock of target ", held.target,
                     " on ", held.window->description(), ", and its ", call_,
                     " waits for that of target ", target_, " on ", window_.description());
      if (longer.size() >= longest_path) longer += "\n  and so on";
    }
    Destination(*held.window, held.target)
        .send({.verb = Verb::probe_lock,
               .variant = static_cast<std::uint8_t>(held.kind),
               .offset = sender,
               .count = round},
              transport::Urgency::urgent, {longer.data(), std::ssize(longer)});
  }
}

void LockWait::receive(const Header &probe, std::string_view path) {
  for (LockWait *wait : lists().waits) {
    if (wait->window_.id != probe.window || wait->target_ != probe.rank) continue;
    if (probe.offset == wait->number_)
      transport::end_job(text("these ranks wait for each other's locks:", path));
    // Only the probe of the lowest number goes all the way round, so one rank reports.
    if (probe.offset < wait->number_ && wait->seen_.emplace(probe.offset, probe.count).second)
      wait->send_probes(probe.offset, probe.count, path);
  }
}

}  // namespace transom::rma::deadlock
