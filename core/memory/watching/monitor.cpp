#include "memory/watching/monitor.hpp"

#include <fcntl.h>
#include <linux/userfaultfd.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>

#include <mutex>

#include "base/error.hpp"
#include "base/file_descriptor.hpp"
#include "base/settings.hpp"
#include "base/threads.hpp"
#include "base/waiting.hpp"
#include "memory/adoption/give_back.hpp"
#include "memory/adoption/swap.hpp"
#include "memory/host_file.hpp"
#include "memory/system/raw_call.hpp"
#include "memory/watching/remap.hpp"

namespace transom::memory {
namespace {

// Linux's numbers, which older headers lack.
constexpr int user_mode_only = 1;
constexpr std::uint64_t write_protects_shared_memory = 1 << 12;
constexpr std::uint64_t write_protect_mode = 2;
constexpr std::uint64_t write_protect_request = 0xc018aa06;

struct Monitor {
  std::mutex mutex;
  std::thread thread;
  FileDescriptor stop_signal;
  bool is_denied = false;
};

Monitor &monitor() {
  static auto *instance = new Monitor;
  return *instance;
}

long events = -1;
/// By a raw call, which may have been mmap.
Pages last_unmapped;

long open_events() {
  const long file = raw_call(SYS_userfaultfd, O_CLOEXEC | O_NONBLOCK | user_mode_only);
  uffdio_api wishes{UFFD_API,
                    UFFD_FEATURE_EVENT_UNMAP | UFFD_FEATURE_EVENT_REMOVE |
                        UFFD_FEATURE_EVENT_REMAP | write_protects_shared_memory,
                    0};
  if (file < 0 || raw_call(SYS_ioctl, file, UFFDIO_API, &wishes) == 0) return file;
  raw_call(SYS_close, file);
  return -1;
}

/// No page is ever write-protected, so this mode brings the events and no faults.
long register_pages(Pages pages) {
  uffdio_register request{{pages.first, pages.size()}, write_protect_mode, 0};
  return raw_call(SYS_ioctl, events, UFFDIO_REGISTER, &request);
}

long unregister_pages(Pages pages) {
  const uffdio_range range{pages.first, pages.size()};
  return raw_call(SYS_ioctl, events, UFFDIO_UNREGISTER, &range);
}

bool is_monitored(const Piece &piece) {
  return events >= 0 && piece.origin != Piece::Origin::alloc_mem;
}

/// A shared mapping that grew as it moved reaches into other pages' places in the file.
void make_growth_private(const Ledger &ledger, std::uint64_t end) {
  const std::optional<Area> area = area_at(ProcFile("/proc/self/maps"), end - 1);
  if (!area || area->pages.end <= end || ledger.first_piece_in({end, area->pages.end})) return;
  unregister_pages({end, area->pages.end});
  raw_call(SYS_mmap, end, area->pages.end - end, area->protection,
           MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
}

void follow_move(Ledger &ledger, Pages from, std::uint64_t to) {
  ledger.announce_replacement(from, "the program has moved the pages");
  ledger.for_each_piece_in(from, [&](Piece piece) {
    ledger.erase(piece.pages);
    piece.pages = {piece.pages.first - from.first + to, piece.pages.end - from.first + to};
    ledger.record(piece);
    note_unused(ledger, piece.pages);
  });
  make_growth_private(ledger, to + from.size());
}

void serve_events(Ledger &ledger) {
  uffd_msg message{};
  // The child of a fork has the parent's descriptor.
  if (events < 0 || !host_file::is_open()) return;
  while (raw_call(SYS_read, events, &message, sizeof message) == sizeof message) {
    if (message.event == UFFD_EVENT_REMAP) {
      const auto &move = message.arg.remap;
      follow_move(ledger, {move.from, move.from + move.len}, move.to);
      continue;
    }
    const Pages range{message.arg.remove.start, message.arg.remove.end};
    if (message.event == UFFD_EVENT_REMOVE) {
      reconcile(ledger, range);
      discard(ledger, range);
    } else {
      last_unmapped = range;
      ledger.for_each_piece_in(range, [&](const Piece &piece) {
        // Another thread may have put a new piece at the address since.
        if (!is_in_place(piece, area_at(ProcFile("/proc/self/maps"), piece.pages.first)))
          forget(ledger, piece);
      });
    }
  }
}

void run_monitor(int stop_signal) {
  std::array<pollfd, 2> files{{{static_cast<int>(events), POLLIN, 0}, {stop_signal, POLLIN, 0}}};
  while (true) {
    if (poll(files.data(), files.size(), -1) <= 0) continue;
    if (files[0].revents != POLLIN) return;
    const LedgerLock ledger;
    // Reading an event releases its caller, who must not go on before the pages are right.
    int refusals = 0;
    while (refusals < 2 && pause_program(*ledger, [](StoppedThreads) {}) != nullptr) ++refusals;
    if (refusals == 2) serve_events(*ledger);
  }
}

}  // namespace

const char *start_monitor() {
  const std::lock_guard guard(monitor().mutex);
  if (monitor().thread.joinable()) return nullptr;
  if (events < 0 && !monitor().is_denied) {
    const LedgerLock ledger;
    // In the helper, since a seccomp filter may answer the call by killing the caller.
    const char *refusal = pause_program(*ledger, [](StoppedThreads) {
      monitor().is_denied = true;
      events = open_events();
      monitor().is_denied = events < 0;
    });
    if (refusal != nullptr && !monitor().is_denied) return refusal;
  }
  if (monitor().is_denied) {
    if (settings::raw_system_calls.value() == static_cast<int>(settings::RawCalls::never)) {
      return nullptr;
    }
    return "userfaultfd is denied, or Linux is older than 5.19, so a raw system call on the pages "
           "would go unseen; allow it, or set TRANSOM_RAW_SYSTEM_CALLS=never";
  }
  monitor().stop_signal = FileDescriptor(eventfd(0, EFD_CLOEXEC));
  std::optional<Error> fault;
  if (const int stop_signal = monitor().stop_signal.get(); stop_signal >= 0) {
    attempt(fault, [&] {
      monitor().thread = start_library_thread("transom-memory", [=] { run_monitor(stop_signal); });
    });
  }
  return monitor().thread.joinable() ? nullptr : "no thread could be started to watch the pages";
}

void stop_monitor() {
  const std::lock_guard guard(monitor().mutex);
  if (!monitor().thread.joinable()) return;
  bool is_needed = false;
  LedgerLock()->for_each_piece_in(
      all_pages, [&](const Piece &piece) { is_needed = is_needed || is_monitored(piece); });
  if (is_needed) return;
  eventfd_write(monitor().stop_signal.get(), 1);
  monitor().thread.join();
  monitor().stop_signal = {};
  const LedgerLock ledger;
  raw_call(SYS_close, std::exchange(events, -1));
}

void await_raw_calls() {
  // From before such a call takes effect until its event is read, Linux refuses this request
  // without a look at its argument.
  spin_until([] {
    return events < 0 || raw_call(SYS_ioctl, events, write_protect_request, 0) != -EAGAIN;
  });
}

bool start_monitoring(const Piece &piece) {
  return !is_monitored(piece) || register_pages(piece.pages) == 0;
}

bool stop_monitoring(const Piece &piece) {
  // The other failures mean that nothing is registered there.
  return !is_monitored(piece) || unregister_pages(piece.pages) != -ENOMEM;
}

bool has_programs_userfaultfd(Pages pages) {
  const long result = events >= 0 ? register_pages(pages) : -1;
  if (result == 0) unregister_pages(pages);
  return result == -EBUSY;
}

const char *pause_program(Ledger &ledger, FunctionRef<void(StoppedThreads)> work) {
  const auto serve_and_work = [&](StoppedThreads threads) {
    introduce_twins(ledger, std::exchange(last_unmapped, {}));
    work(threads);
  };
  return with_threads_stopped(serve_and_work, [&] { serve_events(ledger); });
}

}  // namespace transom::memory
