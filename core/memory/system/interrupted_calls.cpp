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

#include <span>

#include "memory/system/raw_call.hpp"

extern "C" {
/// Takes the call's number in r11, its result in rax and the place to return to in rcx. A system
/// call may change those three, and it keeps all the other registers.
[[gnu::visibility("hidden")]] void transom_resume_transfer();
/// Makes a call for that function. A tracer that stops the thread there sets the second result.
struct TransferStep {
  long bytes;
  long was_stopped;
};
[[gnu::visibility("hidden")]] TransferStep transom_transfer_step(long, long, long, long,
                                                                 long number);
[[gnu::visibility("hidden")]] void transom_transfer_step_end();
}

asm(R"(
  .pushsection .text
  .globl transom_resume_transfer, transom_transfer_step, transom_transfer_step_end
  .hidden transom_resume_transfer, transom_transfer_step, transom_transfer_step_end
transom_resume_transfer:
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
  call transom_finish_transfer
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

transom_transfer_step:
  .cfi_startproc
  mov %rcx, %r10
  mov %r8, %rax
  xor %r8d, %r8d
  xor %r9d, %r9d
  syscall
transom_transfer_step_end:
  mov %r9, %rdx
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
        const TransferStep step =
            number_ == SYS_getrandom
                ? transom_transfer_step(at, end - done, flags_, 0, number_)
                : transom_transfer_step(file_, at, end - done, flags_, number_);
        if (step.bytes <= 0) return done;
        done += step.bytes;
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

}  // namespace

extern "C" [[gnu::used, gnu::visibility("hidden")]] long transom_finish_transfer(
    const SystemCall *call, long done) {
  return ByteTransfer(*call).finish(done);
}

std::uint64_t hide_interruption(long thread) {
  user_regs_struct registers{};
  if (raw_call(SYS_ptrace, PTRACE_GETREGS, thread, 0, &registers) != 0) return 0;
  const long result = word_of(registers.rax);
  const SystemCall call{word_of(registers.orig_rax),
                        {word_of(registers.rdi), word_of(registers.rsi), word_of(registers.rdx),
                         word_of(registers.r10)}};
  if (call.number >= 0 && call.number != SYS_close && result == -EINTR) {
    registers.rax = restart_unless_handled;
  } else if (result <= 0 || !moves_bytes(call.number) || !ByteTransfer(call).is_cut_short(result)) {
    return registers.fs_base;
  } else if (word_of(registers.rip) == word_of(&transom_transfer_step_end)) {
    registers.r9 = 1;
  } else {
    registers.r11 = std::exchange(registers.orig_rax, -1);
    registers.rcx = std::exchange(registers.rip, word_of(&transom_resume_transfer));
  }
  raw_call(SYS_ptrace, PTRACE_SETREGS, thread, 0, &registers);
  return registers.fs_base;
}

}  // namespace transom::memory

#else

std::uint64_t transom::memory::hide_interruption(long /*thread*/) { return 0; }

#endif
