#pragma once

#include <coroutine>
#include <exception>
#include <utility>

#include "base/pool.hpp"

namespace transom::comm {

/// A coroutine that describes a collective algorithm. It starts when it is awaited, or when a
/// Collective runs it. Its parameters outlive the call, so take by value whatever the caller may
/// not keep.
class [[nodiscard]] Routine {
 public:
  struct promise_type;
  using Handle = std::coroutine_handle<promise_type>;

  // NOLINTNEXTLINE(readability-identifier-naming): the language names it.
  struct promise_type : Pooled {
    struct ReturnToCaller : std::suspend_always {
      static std::coroutine_handle<> await_suspend(Handle self) noexcept {
        return self.promise().caller;
      }
    };

    Routine get_return_object() { return Routine(Handle::from_promise(*this)); }
    static std::suspend_always initial_suspend() noexcept { return {}; }
    static ReturnToCaller final_suspend() noexcept { return {}; }
    static void return_void() {}
    void unhandled_exception() { failure = std::current_exception(); }

    std::coroutine_handle<> caller = std::noop_coroutine();
    std::exception_ptr failure;
  };

  /// One with nothing to do.
  Routine() = default;
  Routine(Routine &&other) noexcept : handle_(std::exchange(other.handle_, nullptr)) {}
  Routine &operator=(Routine &&other) noexcept {
    std::swap(handle_, other.handle_);
    return *this;
  }
  ~Routine() {
    if (handle_) handle_.destroy();
  }

  std::coroutine_handle<> handle() const { return handle_; }
  bool is_done() const { return !handle_ || handle_.done(); }
  void rethrow_failure() const {
    if (handle_ && handle_.promise().failure) std::rethrow_exception(handle_.promise().failure);
  }

  bool await_ready() const { return is_done(); }
  std::coroutine_handle<> await_suspend(std::coroutine_handle<> caller) const {
    handle_.promise().caller = caller;
    return handle_;
  }
  void await_resume() const { rethrow_failure(); }

 private:
  explicit Routine(Handle handle) : handle_(handle) {}

  Handle handle_;
};

}  // namespace transom::comm
