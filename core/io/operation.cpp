#include "io/operation.hpp"

#include <system_error>

#include "base/threads.hpp"

namespace transom::io {

constexpr comm::Traffic operation_traffic = comm::Traffic::immediate_collective;

Operation::Operation(comm::Communicator *communicator, Access access, std::string file)
    : Collective(communicator, communicator ? communicator->context(operation_traffic) : 0,
                 communicator ? communicator->next_tag(operation_traffic) : 0),
      access(std::move(access)),
      memory_type_(this->access.memory.type->shared_from_this()),
      file_(std::move(file)) {}

std::string Operation::subject() const {
  return text(access.direction == Direction::read ? "a read of " : "a write to ", file_);
}

Fault Operation::failure() const {
  return fault ? fault : fault_of([&] { check(); });
}

Operations::~Operations() { stop_background(); }

void Operations::keep(const OperationPtr &operation) {
  const std::lock_guard guard(mutex_);
  if (kept_.size() >= next_sweep_) {
    std::erase_if(kept_, [](const OperationPtr &each) { return each->is_complete(); });
    next_sweep_ = 2 * kept_.size();
  }
  kept_.push_back(operation);
}

void Operations::start_now(const OperationPtr &operation, const Script &script) {
  keep(operation);
  operation->launch(script(*operation));
}

void Operations::start_in_background(const OperationPtr &operation, Script script) {
  keep(operation);
  std::unique_lock guard(mutex_);
  background_.push_back({operation, std::move(script)});
  if (std::exchange(is_working_, true)) return;
  if (worker_.joinable()) worker_.join();
  try {
    // It reads and writes the program's memory, so it must count as one of the program's threads.
    const SignalBlock inherited;
    worker_ = std::thread([this] { work(); });
  } catch (const std::system_error &) {
    guard.unlock();
    work();
  }
}

void Operations::work() {
  std::unique_lock guard(mutex_);
  while (!background_.empty()) {
    const Job job = std::move(background_.front());
    background_.pop_front();
    guard.unlock();
    job.operation->launch(job.script(*job.operation));
    guard.lock();
  }
  is_working_ = false;
}

void Operations::start_in_turn(const OperationPtr &operation, Script script) {
  keep(operation);
  Job job{operation, std::move(script)};
  {
    const std::lock_guard guard(mutex_);
    if (std::exchange(is_turn_taken_, true)) return awaiting_turn_.push_back(std::move(job));
  }
  operation->launch(take_turn(std::move(job)));
}

comm::Routine Operations::take_turn(Job job) {
  // The operation owns this routine, so the routine must not own the operation.
  Operation &operation = *job.operation;
  job.operation = nullptr;
  try {
    co_await job.script(operation);
  } catch (const Error &error) {
    operation.fault = error;
  }
  Job next;
  {
    const std::lock_guard guard(mutex_);
    is_turn_taken_ = !awaiting_turn_.empty();
    if (!is_turn_taken_) co_return;
    next = std::move(awaiting_turn_.front());
    awaiting_turn_.pop_front();
  }
  const OperationPtr following = next.operation;
  following->launch(take_turn(std::move(next)));
}

void Operations::wait_for_all() {
  std::unique_lock guard(mutex_);
  if (kept_.empty()) return;
  const std::vector<OperationPtr> started = kept_;
  guard.unlock();
  for (const OperationPtr &operation : started) operation->wait();
  guard.lock();
  std::erase_if(kept_, [](const OperationPtr &each) { return each->is_complete(); });
}

void Operations::stop_background() {
  if (worker_.joinable()) worker_.join();
}

}  // namespace transom::io
