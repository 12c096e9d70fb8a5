#include "transport/polling_note.hpp"

#include <ctime>

#include "base/current_call.hpp"
#include "base/sites/wait_note.hpp"
#include "base/threads.hpp"
#include "transport/state.hpp"

namespace transom::transport {
namespace {

constexpr std::int64_t milliseconds_between_notes = 100;
constexpr std::chrono::seconds lifetime_of_note{2};

/// Gives the note's place on the board back when the thread ends.
struct PollingNote {
  bootstrap::Bootstrap &launcher;
  ~PollingNote() { launcher.set_waiting({}); }
};

[[gnu::cold, gnu::noinline]] void write_polling_note() {
  if (is_library_thread()) return;
  thread_local const PollingNote note{state->launcher};
  note.launcher.set_waiting(
      sites::make_wait_note(text("keeps calling ", current_call), lifetime_of_note));
}

}  // namespace

void note_idle_poll() {
  [[gnu::tls_model("initial-exec")]] thread_local std::int64_t last = 0;
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC_COARSE, &time);
  const std::int64_t now = time.tv_sec * 1000 + time.tv_nsec / 1'000'000;
  if (now - last < milliseconds_between_notes) return;
  if (std::chrono::milliseconds(now - std::exchange(last, now)) < lifetime_of_note)
    write_polling_note();
}

}  // namespace transom::transport
