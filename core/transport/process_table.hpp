#pragma once

#include <atomic>
#include <memory>
#include <vector>

namespace transom::transport {

class Channel;
struct ForeignProcess;
struct Mailbox;

struct Process {
  /// Null once this process has said goodbye to it. Needs the engine lock.
  Channel *channel = nullptr;
  /// Null on another host.
  Mailbox *mailbox = nullptr;
  /// Null in this job.
  ForeignProcess *foreign = nullptr;
  int host = 0;
};

/// The processes that this one knows. Changes need the engine lock. Reading an entry does not,
/// since the table keeps the arrays that it has outgrown.
class ProcessTable {
 public:
  explicit ProcessTable(int ranks) : size_(ranks) { move_to_array_of(ranks); }

  Process &operator[](int peer) const { return entries_.load(std::memory_order_acquire)[peer]; }

  int add(const Process &process) {
    if (vacant_.empty()) {
      if (size_ == std::ssize(arrays_.back())) move_to_array_of(2 * size_);
      vacant_.push_back(size_++);
    }
    const int peer = vacant_.back();
    vacant_.pop_back();
    (*this)[peer] = process;
    return peer;
  }

  void remove(int peer) {
    (*this)[peer] = {};
    vacant_.push_back(peer);
  }

 private:
  void move_to_array_of(int capacity) {
    std::vector<Process> larger = arrays_.empty() ? std::vector<Process>() : arrays_.back();
    larger.resize(capacity);
    entries_.store(arrays_.emplace_back(std::move(larger)).data(), std::memory_order_release);
  }

  std::atomic<Process *> entries_{nullptr};
  int size_;
  std::vector<int> vacant_;
  std::vector<std::vector<Process>> arrays_;
};

}  // namespace transom::transport
