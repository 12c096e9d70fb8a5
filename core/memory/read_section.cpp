#include "memory/read_section.hpp"

#include <pthread.h>

#include <algorithm>
#include <cerrno>
#include <mutex>
#include <shared_mutex>
#include <span>
#include <thread>
#include <vector>

#include "base/error.hpp"
#include "base/membarrier.hpp"
#include "memory/host_file.hpp"

namespace transom::memory {
namespace {

using SectionCounter = std::atomic<std::uint64_t>;

struct Roll {
  std::mutex mutex;
  std::vector<SectionCounter *> threads;
  std::shared_mutex files_lock;
  std::vector<FileHeader *> files;
};

Roll &roll() {
  static auto *instance = new Roll;
  return *instance;
}

/// For a thread that finds no entry in the file.
thread_local SectionCounter private_counter{0};

/// Takes a thread off the roll when it ends. Unlike a thread_local's destructor, a key's runs again
/// if the program's own destructors enrol the thread once more.
void leave_roll(void * /*counter*/) {
  // In the child of a fork, the mutex may belong to a thread that is gone.
  if (!host_file::is_open()) return;
  const std::lock_guard guard(roll().mutex);
  std::erase(roll().threads, section_counter);
  if (section_counter == &private_counter) --host_file::own().header().unlisted_readers;
  hazard_word = nullptr;
  *std::exchange(section_counter, nullptr) = 0;
}

pthread_key_t roll_key() {
  static const pthread_key_t key = [] {
    pthread_key_t made{};
    errno = pthread_key_create(&made, leave_roll);
    if (errno != 0) fail_system("make a thread-specific key");
    return made;
  }();
  return key;
}

SectionCounter &claim_counter(FileHeader &header) {
  for (std::uint32_t index = 0; index < header.readers.size() && membarrier::is_available();
       ++index) {
    SectionCounter &counter = header.readers[index].sections;
    if (std::uint64_t vacant = 0; counter != 0 || !counter.compare_exchange_strong(vacant, 2)) {
      continue;
    }
    std::uint32_t used = header.used_readers;
    while (used <= index && !header.used_readers.compare_exchange_weak(used, index + 1)) {
    }
    hazard_word = &header.readers[index].hazard;
    return counter;
  }
  ++header.unlisted_readers;
  return private_counter;
}

bool await_section(const SectionCounter &counter, Clock::time_point deadline) {
  const std::uint64_t seen = counter.load();
  while (seen % 2 == 1 && counter.load() == seen) {
    if (Clock::now() > deadline) return false;
    std::this_thread::yield();
  }
  return true;
}

}  // namespace

void enrol_thread() {
  if (section_counter != nullptr) return;
  pthread_setspecific(roll_key(), &private_counter);
  const std::lock_guard guard(roll().mutex);
  section_counter = roll().threads.emplace_back(&claim_counter(host_file::own().header()));
}

void wait_for_hazards(std::uint64_t name) {
  membarrier::fence(membarrier::Scope::all_processes);
  const std::shared_lock guard(roll().files_lock);
  for (const FileHeader *file : roll().files) {
    for (const FileHeader::Reader &reader : std::span(file->readers).first(file->used_readers))
      spin_until([&] { return reader.hazard != name; });
  }
}

void wait_for_sections() {
  const std::lock_guard guard(roll().mutex);
  const auto &threads = roll().threads;
  if (std::all_of(threads.begin(), threads.end(), [](auto *it) { return it == section_counter; })) {
    return;
  }
  if (!membarrier::is_available() || !membarrier::try_fence(membarrier::Scope::own_threads)) {
    fail_system("order this rank's threads with membarrier");
  }
  for (const SectionCounter *counter : threads) await_section(*counter, Clock::time_point::max());
}

bool wait_for_sections_of_host(Nanoseconds patience) {
  // A signal handler cannot wait for the code that it interrupted.
  if (section_counter != nullptr && *section_counter % 2 == 1) return false;
  const std::shared_lock guard(roll().files_lock, std::try_to_lock);
  if (!guard || !membarrier::try_fence(membarrier::Scope::all_processes)) return false;
  const Clock::time_point deadline = Clock::now() + patience;
  return std::all_of(roll().files.begin(), roll().files.end(), [&](const FileHeader *file) {
    return file->unlisted_readers == 0 &&
           std::all_of(
               file->readers.begin(), file->readers.begin() + file->used_readers,
               [&](const auto &reader) { return await_section(reader.sections, deadline); });
  });
}

void list_readers(FileHeader &header) {
  const std::lock_guard guard(roll().files_lock);
  roll().files.push_back(&header);
}

void unlist_readers(FileHeader &header) {
  const std::lock_guard guard(roll().files_lock);
  std::erase(roll().files, &header);
}

}  // namespace transom::memory
