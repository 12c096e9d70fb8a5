#include "transport/host_keys.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/utsname.h>

#include <algorithm>
#include <array>

#include "base/file_descriptor.hpp"
#include "base/records.hpp"

namespace transom::transport {
namespace {

constexpr const char *machine_key = "machine";

std::uint64_t key_of_this_machine() {
  std::array<char, 64> boot{};
  const FileDescriptor file(open("/proc/sys/kernel/random/boot_id", O_RDONLY | O_CLOEXEC));
  if (read(file.get(), boot.data(), boot.size() - 1) < 0) boot = {};
  struct stat network {};
  stat("/proc/self/ns/net", &network);
  utsname system{};
  uname(&system);
  return hash_of(text(boot.data(), network.st_ino, ' ', system.nodename));
}

}  // namespace

HostKeys::HostKeys(bootstrap::Bootstrap &launcher, bool is_first_of_host, bool job_spans_hosts)
    : launcher_(launcher), job_spans_hosts_(job_spans_hosts) {
  if (is_first_of_host && job_spans_hosts) {
    launcher.put(machine_key, to_record(key_of_this_machine()));
  }
}

void HostKeys::learn_keys_of_job() {
  std::map<std::uint64_t, int> numbers;
  // The launcher numbers hosts in the order of their first ranks.
  for (int rank = 0, host = 0; rank < launcher_.size(); ++rank) {
    if (launcher_.host_of(rank) != host) continue;
    std::uint64_t key = job_spans_hosts_
                            ? from_record<std::uint64_t>(launcher_.get(rank, machine_key))
                            : key_of_this_machine();
    while (!numbers.try_emplace(key, host).second) ++key;
    if (host++ == launcher_.host_of(launcher_.rank())) own_key_ = key;
  }
  numbers_ = std::move(numbers);
}

std::uint64_t HostKeys::own_key() {
  const std::lock_guard guard(mutex_);
  if (numbers_.empty()) learn_keys_of_job();
  return own_key_;
}

int HostKeys::number_of(std::uint64_t key) {
  const std::lock_guard guard(mutex_);
  if (numbers_.empty()) learn_keys_of_job();
  return numbers_.try_emplace(key, static_cast<int>(numbers_.size())).first->second;
}

bool HostKeys::has_other_machines() {
  const std::lock_guard guard(mutex_);
  if (numbers_.empty()) learn_keys_of_job();
  constexpr std::uint64_t most_parts = 1 << 20;
  const std::uint64_t machine = key_of_this_machine();
  return std::ranges::any_of(numbers_,
                             [=](auto &host) { return host.first - machine >= most_parts; });
}

}  // namespace transom::transport
