#include "memory/cross_memory.hpp"

#include <pthread.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <string_view>

#include "base/counters.hpp"
#include "base/mapping.hpp"
#include "base/sockets.hpp"
#include "base/text.hpp"
#include "memory/host_file.hpp"

namespace transom::memory {
namespace {

constexpr Nanoseconds patience_for_visitors = std::chrono::milliseconds(250);
/// A visit ends after so much, so that the owner never waits long for it.
constexpr std::size_t most_bytes_in_one_visit = 8 << 20;

Gate *own_gate = nullptr;
std::uint64_t own_token = 0;

long copy_across(long call, int process, std::uint64_t remote, const std::byte *local,
                 std::size_t bytes) {
  const iovec here{const_cast<std::byte *>(local), bytes};
  const iovec there{pointer_to(remote), bytes};
  return syscall(call, process, &here, 1, &there, 1, 0);
}

/// Memcheck would take bytes that another process wrote for uninitialised.
bool is_under_valgrind() {
  const char *preloaded = std::getenv("LD_PRELOAD");
  return preloaded != nullptr &&
         std::string_view(preloaded).find("vgpreload_") != std::string_view::npos;
}

}  // namespace

void Gate::install() {
  own_gate = this;
  process_ = getpid();
  refuses_writes_ = is_under_valgrind();
  token_ = own_token = hash_of(random_digits(32)) | 1;
  token_address_ = address_of(&own_token);
  // Before Linux 5.9, a write that is under way during a fork may end up in the child's page.
  pthread_atfork([] { ShutGate::shut(); }, ShutGate::reopen, [] { own_gate = nullptr; });
}

bool Gate::leads_to_owner() const {
  std::uint64_t found = 0;
  return token_ != 0 &&
         copy_across(SYS_process_vm_readv, process_, token_address_,
                     reinterpret_cast<std::byte *>(&found), sizeof found) == sizeof found &&
         found == token_;
}

Gate::Outcome Gate::visit(long call, std::uint64_t remote, const std::byte *local,
                          std::size_t bytes) {
  for (std::size_t done = 0; done < bytes;) {
    const std::size_t part = std::min(bytes - done, most_bytes_in_one_visit);
    ++visitors_;
    const long count =
        shutters_ == 0 ? copy_across(call, process_, remote + done, local + done, part) : 0;
    visitors_.fetch_sub(1, std::memory_order_release);
    if (count < 0 && errno != EFAULT && errno != ENOMEM) return Outcome::denied;
    if (count != static_cast<long>(part)) return Outcome::failed;
    done += part;
  }
  counters::single_copies.add();
  return Outcome::copied;
}

Gate::Outcome Gate::read(std::uint64_t address, std::span<std::byte> to) {
  return visit(SYS_process_vm_readv, address, to.data(), to.size());
}

Gate::Outcome Gate::write(std::uint64_t address, std::span<const std::byte> from) {
  if (refuses_writes_) return Outcome::failed;
  return visit(SYS_process_vm_writev, address, from.data(), from.size());
}

ShutGate::ShutGate() : is_empty_(shut()) {}

ShutGate::~ShutGate() { reopen(); }

bool ShutGate::shut() {
  if (own_gate == nullptr || !host_file::is_open()) return true;
  ++own_gate->shutters_;
  const Clock::time_point deadline = Clock::now() + patience_for_visitors;
  bool is_empty = false;
  spin_until([&] { return (is_empty = own_gate->visitors_ == 0) || Clock::now() > deadline; });
  return is_empty;
}

void ShutGate::reopen() {
  if (own_gate != nullptr && host_file::is_open()) --own_gate->shutters_;
}

}  // namespace transom::memory
