#include "transport/long_wait.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "base/current_call.hpp"
#include "base/sites/wait_note.hpp"
#include "transport/state.hpp"

namespace transom::transport {
namespace {

constexpr Nanoseconds report_after = std::chrono::milliseconds(100);
constexpr Nanoseconds ask_after = std::chrono::seconds(1);

}  // namespace

LongWait::~LongWait() {
  if (has_reported_) state->launcher.set_waiting({});
}

Nanoseconds LongWait::review() {
  const auto now = Clock::now();
  if (began_at_ == Clock::time_point{}) began_at_ = reported_at_ = now;
  if (now - reported_at_ >= report_after) {
    state->launcher.set_waiting(sites::make_wait_note(text(current_call, " ", subject_())));
    reported_at_ = now;
    has_reported_ = true;
  }
  if (!has_reported_) return report_after;
  if (now - began_at_ < ask_after) return began_at_ + ask_after - now;
  // A program may leave another thread waiting, and finish all the same.
  if (std::exchange(has_asked_, true) || gettid() != state->starting_thread) return forever;
  const EngineLock lock;
  // The ranks that are leaving still answer each other.
  if (state->departures.is_leaving()) return forever;
  for (const int peer : needed_()) {
    if (peer != state->rank) questions_.emplace_back(peer, state->departures.ask(peer));
  }
  return forever;
}

std::optional<int> LongWait::find_departed() const {
  std::optional<std::vector<int>> needed;
  for (const auto &[peer, question] : questions_) {
    if (!state->departures.is_answered(peer, question)) continue;
    if (!needed) needed = needed_();
    if (std::ranges::count(*needed, peer) != 0) return peer;
  }
  return std::nullopt;
}

void LongWait::end_job(int departed) const {
  transport::end_job(
      text("a wait cannot end, because ", describe(departed), " has called MPI_Finalize",
           departed < state->size ? "" : " or disconnected", ": ", current_call, " ", subject_()));
}

void end_job(std::string_view cause) {
  constexpr int status = static_cast<int>(ErrorClass::other);
  std::fflush(stdout);
  std::fputs(text("Transom: rank ", state->rank, ": ", cause, "\n").c_str(), stderr);
  state->launcher.abort(status);
  _exit(status);
}

}  // namespace transom::transport
