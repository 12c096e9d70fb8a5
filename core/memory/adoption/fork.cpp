#include "memory/adoption/fork.hpp"

#include <pthread.h>

#include <optional>

#include "memory/adoption/give_back.hpp"
#include "memory/adoption/swap.hpp"
#include "memory/host_file.hpp"
#include "memory/watching/hooks.hpp"

extern "C" [[gnu::visibility("hidden")]] long transom_call_on_stack(long (*function)(), void *top);

#if defined(__x86_64__)
asm(R"(
  .pushsection .text
  .globl transom_call_on_stack
  .hidden transom_call_on_stack
transom_call_on_stack:
  .cfi_startproc
  push %rbp
  .cfi_def_cfa_offset 16
  .cfi_offset %rbp, -16
  mov %rsp, %rbp
  .cfi_def_cfa_register %rbp
  mov %rsi, %rsp
  call *%rdi
  leave
  .cfi_def_cfa %rsp, 8
  ret
  .cfi_endproc
  .popsection
)");
#else
long transom_call_on_stack(long (*function)(), void * /*top*/) { return function(); }
#endif

namespace transom::memory {
namespace {

/// The fork under way. The caller's frames may lie in shared pages, which the child cannot use
/// until it has its own, so all that it needs is here.
struct Fork {
  std::optional<LedgerLock> ledger;
  int (*function)() = nullptr;
  SystemCall call{};
  int (*child_body)(void *) = nullptr;
  alignas(64) std::array<std::byte, 64 << 10> stack{};
};

constinit Fork current_fork;

void begin_fork() {
  // The lock guards the place where it is kept.
  LedgerLock ledger;
  ledger->invalidate_watches(all_pages);
  vacate(*ledger, all_pages, "the pages were given back for a fork");
  reconcile(*ledger, all_pages);
  current_fork.ledger.emplace(std::move(ledger));
}

void take_snapshots() {
  (*current_fork.ledger)->for_each_piece_in(all_pages, [](const Piece &piece) {
    fill_from_file(piece, piece.twin_first);
  });
}

void drop_snapshots() { (*current_fork.ledger)->for_each_piece_in(all_pages, empty_twin); }

void install_snapshots() {
  Ledger &ledger = **current_fork.ledger;
  ledger.for_each_piece_in(all_pages, [](const Piece &piece) {
    // The child has no twin where the program asked for MADV_DONTFORK.
    if (!raw_move(piece.twin(), piece.pages.first)) raw_unmap(piece.pages);
  });
  ledger.clear_for_child();
  host_file::disown();
}

void end_fork() {
  const LedgerLock ledger = std::move(*current_fork.ledger);
  current_fork.ledger.reset();
}

long fork_on_own_stack() {
  take_snapshots();
  const long child =
      current_fork.function != nullptr ? current_fork.function() : current_fork.call.run();
  child == 0 ? install_snapshots() : drop_snapshots();
  return child;
}

long run_fork(int (*function)(), const SystemCall &call) {
  begin_fork();
  current_fork.function = function;
  current_fork.call = call;
  const long child = transom_call_on_stack(fork_on_own_stack, current_fork.stack.end());
  end_fork();
  return child;
}

int start_cloned_child(void *argument) {
  const auto body = current_fork.child_body;
  install_snapshots();
  end_fork();
  return body(argument);
}

}  // namespace

int fork_with(int (*original)()) {
  if (LedgerLock::is_held_by_this_thread()) return original();
  return static_cast<int>(run_fork(original, {}));
}

long fork_by(const SystemCall &call) { return run_fork(nullptr, call); }

int clone_with(FunctionRef<int(int (*)(void *), void *)> start, int (*body)(void *),
               void *argument) {
  begin_fork();
  current_fork.child_body = body;
  take_snapshots();
  const int child = start(start_cloned_child, argument);
  drop_snapshots();
  end_fork();
  return child;
}

void guard_forks_without_hooks() {
  pthread_atfork(
      [] {
        if (are_hooks_installed() || !may_have_pieces()) return;
        begin_fork();
        take_snapshots();
      },
      [] {
        if (!LedgerLock::is_held_by_this_thread()) return;
        drop_snapshots();
        end_fork();
      },
      [] {
        if (!LedgerLock::is_held_by_this_thread()) return;
        install_snapshots();
        end_fork();
      });
}

}  // namespace transom::memory
