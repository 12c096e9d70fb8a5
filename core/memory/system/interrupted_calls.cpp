// The kernel restarts most calls after a stop. Some fail with EINTR instead, and a transfer that
// has moved some bytes returns their number.
#include "memory/system/interrupted_calls.hpp"

#if defined(__x86_64__)

#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <sys/uio.h>
#include <sys/user.h>

#include <algorithm>
#include <climits>
#include <ctime>
#include <span>

#include "memory/system/raw_call.hpp"

extern "C" {
/// Takes the call's number in r11, its result in rax and the place to return to in rcx. A system
/// call may change those three, and it keeps all the other registers.
[[gnu::visibility("hidden")]] void transom_resume_call();
/// Makes a call for that function. A tracer that cuts it short sets rbx, the second result.
struct ResumedStep {
  long result;
  long was_stopped;
};
[[gnu::visibility("hidden")]] ResumedStep transom_resumed_step(const transom::memory::SystemCall *);
[[gnu::visibility("hidden")]] void transom_resumed_step_end();
}

asm(R"(
  .pushsection .text
  .globl transom_resume_call, transom_resumed_step, transom_resumed_step_end
  .hidden transom_resume_call, transom_resumed_step, transom_resumed_step_end
transom_resume_call:
  .cfi_startproc
  .cfi_def_cfa %rsp, 0
  .cfi_register %rip, %rcx
  lea -128(%rsp), %rsp
  .cfi_def_cfa_offset 128
  push %rcx
  .cfi_def_cfa_offset 136
  .cfi_offset %rip, -136
  push %rbp
  .cfi_offset %rbp, -144
  mov %rsp, %rbp
  .cfi_def_cfa %rbp, 144
  pushf
  push %r9; push %r8; push %r10; push %rdx; push %rsi; push %rdi; push %r11
  mov %rsp, %rdi
  mov %rax, %rsi
  sub $512, %rsp
  and $-16, %rsp
  fxsave64 (%rsp)
  call transom_finish_call
  fxrstor64 (%rsp)
  lea -56(%rbp), %rsp
  pop %rdi; pop %rsi; pop %rdx; pop %r10; pop %r8; pop %r9
  popf
  pop %rbp
  .cfi_def_cfa %rsp, 136
  .cfi_restore %rbp
  pop %rcx
  .cfi_def_cfa_offset 128
  .cfi_register %rip, %rcx
  lea 128(%rsp), %rsp
  .cfi_def_cfa_offset 0
  jmp *%rcx
  .cfi_endproc

transom_resumed_step:
  .cfi_startproc
  push %rbx
  .cfi_def_cfa_offset 16
  .cfi_offset %rbx, -16
  xor %ebx, %ebx
  mov (%rdi), %rax; mov 16(%rdi), %rsi; mov 24(%rdi), %rdx; mov 32(%rdi), %r10
  mov 40(%rdi), %r8; mov 48(%rdi), %r9; mov 8(%rdi), %rdi
  syscall
transom_resumed_step_end:
  mov %rbx, %rdx
  pop %rbx
  .cfi_def_cfa_offset 8
  ret
  .cfi_endproc
  .popsection
)");

namespace transom::memory {
namespace {

/// The kernel's ERESTARTNOHAND: restart the call, unless a signal's handler runs.
constexpr long restart_unless_handled = -514;

/// A call that moves bytes, in terms of one that takes a single buffer.
class ByteTransfer {
 public:
  explicit ByteTransfer(const SystemCall &call) : number_(call.number), file_(call.arguments[0]) {
    const auto &arguments = call.arguments;
    if (number_ == SYS_writev) {
      number_ = SYS_write;
      parts_ = {reinterpret_cast<const iovec *>(arguments[1]), std::size_t(arguments[2])};
    } else if (number_ == SYS_sendmsg || number_ == SYS_recvmsg) {
      number_ = number_ == SYS_sendmsg ? SYS_sendto : SYS_recvfrom;
      const auto *message = reinterpret_cast<const msghdr *>(arguments[1]);
      parts_ = {message->msg_iov, message->msg_iovlen};
      flags_ = arguments[2];
    } else if (number_ == SYS_getrandom) {
      only_ = {pointer_to(arguments[0]), std::size_t(arguments[1])};
      flags_ = arguments[2];
    } else {
      only_ = {pointer_to(arguments[1]), std::size_t(arguments[2])};
      flags_ = arguments[3];
    }
  }
  ByteTransfer(const ByteTransfer &) = delete;
  ByteTransfer &operator=(const ByteTransfer &) = delete;

  /// Whether the call would have gone on after so many bytes, if nothing had interrupted it.
  bool is_cut_short(std::size_t done) const {
    std::size_t total = 0;
    for (const iovec &part : parts_) total += part.iov_len;
    if (done >= total) return false;
    if (number_ == SYS_getrandom || number_ == SYS_sendto) return true;
    if (number_ == SYS_recvfrom) {
      int type = 0;
      socklen_t size = sizeof type;
      raw_call(SYS_getsockopt, file_, SOL_SOCKET, SO_TYPE, &type, &size);
      return type == SOCK_STREAM && (flags_ & (MSG_WAITALL | MSG_PEEK)) == MSG_WAITALL;
    }
    struct stat status {};
    if (raw_call(SYS_fstat, file_, &status) != 0) return false;
    if (number_ == SYS_write) return !S_ISREG(status.st_mode) && !S_ISBLK(status.st_mode);
    // Only /dev/zero, /dev/urandom and their kin always fill a buffer.
    return number_ == SYS_read && S_ISCHR(status.st_mode) && major(status.st_rdev) == 1;
  }

  long finish(long done) const {
    long start = 0;
    for (const iovec &part : parts_) {
      const long end = start + static_cast<long>(part.iov_len);
      while (done < end) {
        const long at = word_of(part.iov_base) + (done - start);
        const SystemCall rest = number_ == SYS_getrandom
                                    ? SystemCall{number_, {at, end - done, flags_}}
                                    : SystemCall{number_, {file_, at, end - done, flags_}};
        const ResumedStep step = transom_resumed_step(&rest);
        if (step.result <= 0) return done;
        done += step.result;
        if (done < end && step.was_stopped == 0) return done;
      }
      start = end;
    }
    return done;
  }

 private:
  long number_;
  long file_;
  long flags_ = 0;
  iovec only_{};
  std::span<const iovec> parts_{&only_, 1};
};

bool moves_bytes(long number) {
  return number == SYS_read || number == SYS_write || number == SYS_writev ||
         number == SYS_sendto || number == SYS_recvfrom || number == SYS_sendmsg ||
         number == SYS_recvmsg || number == SYS_getrandom;
}

/// A wait with a relative timeout, which a restart would begin afresh.
class TimedWait {
 public:
  explicit TimedWait(const SystemCall &call) : call_(call) {
    constexpr long epoll_pwait2 = 441;
    const long number = call.number;
    is_in_milliseconds_ = number == SYS_epoll_wait || number == SYS_epoll_pwait;
    if (is_in_milliseconds_ || number == epoll_pwait2 || number == SYS_semtimedop) position_ = 3;
    if (number == SYS_rt_sigtimedwait) position_ = 2;
    if (number == SYS_io_getevents) position_ = 4;
  }

  bool has_timeout() const {
    const long value = call_.arguments[position_];
    return position_ != 0 && (is_in_milliseconds_ ? static_cast<int>(value) > 0 : value != 0);
  }

  /// How long it had waited before is unknown, so the timeout counts from now.
  long finish() {
    long &argument = call_.arguments[position_];
    const double timeout = is_in_milliseconds_
                               ? static_cast<int>(argument) / 1e3
                               : seconds_in(*reinterpret_cast<timespec *>(argument));
    const double start = seconds_now();
    timespec rest{};
    while (true) {
      const ResumedStep step = transom_resumed_step(&call_);
      if (step.result != -EINTR || step.was_stopped == 0) return step.result;
      const double left = std::clamp(timeout - (seconds_now() - start), 0.0, 1e18);
      rest.tv_sec = static_cast<long>(left);
      rest.tv_nsec = static_cast<long>((left - static_cast<double>(rest.tv_sec)) * 1e9);
      argument = is_in_milliseconds_ ? std::min<long>(static_cast<long>(left * 1e3) + 1, INT_MAX)
                                     : word_of(&rest);
    }
  }

 private:
  static double seconds_in(timespec time) {
    return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) / 1e9;
  }
  static double seconds_now() {
    timespec now{};
    raw_call(SYS_clock_gettime, CLOCK_MONOTONIC, &now);
    return seconds_in(now);
  }

  SystemCall call_;
  int position_ = 0;
  bool is_in_milliseconds_;
};

SystemCall call_in(const user_regs_struct &registers) {
  return {word_of(registers.orig_rax),
          {word_of(registers.rdi), word_of(registers.rsi), word_of(registers.rdx),
           word_of(registers.r10), word_of(registers.r8), word_of(registers.r9)}};
}

}  // namespace

extern "C" [[gnu::used, gnu::visibility("hidden")]] long transom_finish_call(const SystemCall *call,
                                                                             long result) {
  return result > 0 ? ByteTransfer(*call).finish(result) : TimedWait(*call).finish();
}

std::uint64_t hide_interruption(long thread) {
  user_regs_struct registers{};
  if (raw_call(SYS_ptrace, PTRACE_GETREGS, thread, 0, &registers) != 0) return 0;
  const long number = call_in(registers).number;
  if (number >= 0 && number != SYS_close && word_of(registers.rax) == -EINTR) {
    registers.rax = restart_unless_handled;
    raw_call(SYS_ptrace, PTRACE_SETREGS, thread, 0, &registers);
  }
  return registers.fs_base;
}

void resume_call(long thread, FunctionRef<bool()> has_signal) {
  user_regs_struct registers{};
  if (raw_call(SYS_ptrace, PTRACE_GETREGS, thread, 0, &registers) != 0) return;
  const long result = word_of(registers.rax);
  const SystemCall call = call_in(registers);
  const bool is_unfinished =
      result > 0 ? moves_bytes(call.number) && ByteTransfer(call).is_cut_short(result)
                 : result == restart_unless_handled && TimedWait(call).has_timeout();
  if (!is_unfinished || has_signal()) return;
  if (result < 0) registers.rax = -EINTR;
  const auto number = std::exchange(registers.orig_rax, -1);
  if (word_of(registers.rip) == word_of(&transom_resumed_step_end)) {
    registers.rbx = 1;
  } else {
    registers.r11 = number;
    registers.rcx = std::exchange(registers.rip, word_of(&transom_resume_call));
  }
  raw_call(SYS_ptrace, PTRACE_SETREGS, thread, 0, &registers);
}

}  // namespace transom::memory

#else

std::uint64_t transom::memory::hide_interruption(long /*thread*/) { return 0; }
void transom::memory::resume_call(long /*thread*/, FunctionRef<bool()> /*has_signal*/) {}

#endif
