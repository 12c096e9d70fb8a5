#pragma once

#include <memory>
#include <vector>

#include "comm/shared_barrier.hpp"
#include "rma/routes/outstanding.hpp"
#include "rma/target_table.hpp"

namespace transom::rma {

/// Active-target epochs: fence, and post, start, complete and wait.
class Active {
 public:
  Active(const Members &members, TargetTable &targets, Outstanding &outstanding)
      : members_(members), targets_(targets), outstanding_(outstanding) {}
  void set_barrier(std::unique_ptr<comm::SharedBarrier> barrier) { barrier_ = std::move(barrier); }

  void barrier();
  /// The other ranks are let go even if a refusal is then raised.
  void fence();

  void post(const comm::Group &origins);
  /// The first transfer to each target waits for its post, so that an early target is not held up.
  void start(const comm::Group &targets, bool is_unchecked);
  /// The program has pointers into other ranks' memory, so start() itself must wait.
  void note_direct_loads() { is_loaded_directly_ = true; }
  void await_post(Target &target);
  void complete();
  bool has_all_completions() const {
    return has_reached(members_.own_control().completions, expected_completions_);
  }
  void await_completions();

 private:
  void translate(const comm::Group &group, std::vector<Target *> &targets);

  const Members &members_;
  TargetTable &targets_;
  Outstanding &outstanding_;
  std::unique_ptr<comm::SharedBarrier> barrier_;
  std::vector<Target *> started_;
  std::vector<Target *> posted_;
  std::uint32_t expected_completions_ = 0;
  Relaxed<bool> is_loaded_directly_;
};

}  // namespace transom::rma
