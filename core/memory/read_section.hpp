#pragma once

#include <atomic>
#include <cstdint>

#include "base/waiting.hpp"

// Read-copy-update for mapped routes. A reader pays two plain stores, and the rare thread that
// takes a route away pays for the ordering, with membarrier.
namespace transom::memory {

struct FileHeader;

/// Odd inside a section. It is null until enrol_thread(), and lies in shared memory, so that the
/// owner of some pages can wait for other processes' readers without their help.
[[gnu::tls_model(
    "initial-exec")]] inline constinit thread_local std::atomic<std::uint64_t> *section_counter =
    nullptr;

/// Beside it. It stays null in a thread that other processes cannot wait for.
[[gnu::tls_model(
    "initial-exec")]] inline constinit thread_local std::atomic<std::uint64_t> *hazard_word =
    nullptr;

/// Lets this thread enter sections.
void enrol_thread();

/// Covers a thread's use of a mapped route. Nothing inside may wait for a message.
class ReadSection {
 public:
  explicit ReadSection(std::atomic<std::uint64_t> *counter = section_counter)
      : counter_(counter), before_(counter->load(std::memory_order_relaxed)) {
    counter_->store(before_ + 1, std::memory_order_relaxed);
    std::atomic_signal_fence(std::memory_order_seq_cst);
  }
  ~ReadSection() { counter_->store(before_ + 2, std::memory_order_release); }
  ReadSection(const ReadSection &) = delete;
  ReadSection &operator=(const ReadSection &) = delete;

 private:
  std::atomic<std::uint64_t> *counter_;
  std::uint64_t before_;
};

/// A hazard pointer: it says that this thread relies on something, which it must check again once
/// this is made. Nothing inside may wait at all, so a thread in a section can wait for hazards.
class Hazard {
 public:
  /// `hazard_word` must not be null, nor the name zero.
  explicit Hazard(std::uint64_t name) : word_(hazard_word) {
    word_->store(name, std::memory_order_relaxed);
    std::atomic_signal_fence(std::memory_order_seq_cst);
  }
  ~Hazard() { word_->store(0, std::memory_order_release); }
  Hazard(const Hazard &) = delete;
  Hazard &operator=(const Hazard &) = delete;

 private:
  std::atomic<std::uint64_t> *word_;
};

/// Returns once no thread of the host that could have missed this thread's earlier writes has a
/// hazard of this name.
void wait_for_hazards(std::uint64_t name);

/// Returns once every section of this process that could have missed this thread's earlier writes
/// has ended.
void wait_for_sections();

/// The same for every process of the host that shares a file with this one. Returns false if that
/// took too long, as when one is stopped. It allocates nothing, and works in a signal handler.
bool wait_for_sections_of_host(Nanoseconds patience);

/// The files whose readers that waits for.
void list_readers(FileHeader &header);
void unlist_readers(FileHeader &header);

}  // namespace transom::memory
