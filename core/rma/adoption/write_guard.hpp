#pragma once

#include "base/file_descriptor.hpp"
#include "rma/adoption/pages.hpp"

namespace transom::rma::adoption {

/// Suspends every write to some pages, by other threads and by their system calls, while it lives.
/// The thread that holds it must not write there, and so must not allocate.
class WriteGuard {
 public:
  explicit WriteGuard(Pages pages);
  ~WriteGuard();
  WriteGuard(const WriteGuard &) = delete;
  WriteGuard &operator=(const WriteGuard &) = delete;

  bool is_active() const { return is_active_; }

  /// Whether this process may use userfaultfd in the mode that also covers system calls.
  static bool is_available();

 private:
  Pages pages_;
  FileDescriptor faults_;
  bool is_active_ = false;
};

}  // namespace transom::rma::adoption
