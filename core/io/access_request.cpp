#include "io/access_request.hpp"

#include <system_error>

#include "base/threads.hpp"

namespace transom::io {

constexpr comm::Traffic operation_traffic = comm::Traffic::immediate_collective;

AccessRequest::AccessRequest(comm::Communicator *communicator, Access access, std::string file)
    : Collective(communicator, communicator ? communicator->context(operation_traffic) : 0,
                 communicator ? communicator->next_tag(operation_traffic) : 0),
      access(std::move(access)),
      memory_type_(this->access.memory.type->shared_from_this()),
      file_(std::move(file)) {}

std::string AccessRequest::subject() const {
  return text(access.direction == Direction::read ? "a read of " : "a write to ", file_);
}

Fault AccessRequest::failure() const {
  return fault ? fault : fault_of([&] { check(); });
}

AccessRequests::~AccessRequests() { stop_background(); }

void AccessRequests::keep(const AccessRequestPtr &request) {
  const std::lock_guard guard(mutex_);
  if (kept_.size() >= next_sweep_) {
    std::erase_if(kept_, [](const AccessRequestPtr &each) { return each->is_complete(); });
    next_sweep_ = 2 * kept_.size();
  }
  kept_.push_back(request);
}

void AccessRequests::start_now(const AccessRequestPtr &request, const Script &script) {
  keep(request);
  request->launch(script(*request));
}

void AccessRequests::start_in_background(const AccessRequestPtr &request, Script script) {
  keep(request);
  std::unique_lock guard(mutex_);
  background_.push_back({request, std::move(script)});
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

void AccessRequests::work() {
  std::unique_lock guard(mutex_);
  while (!background_.empty()) {
    const Job job = std::move(background_.front());
    background_.pop_front();
    guard.unlock();
    job.request->launch(job.script(*job.request));
    guard.lock();
  }
  is_working_ = false;
}

void AccessRequests::start_in_turn(const AccessRequestPtr &request, Script script) {
  keep(request);
  Job job{request, std::move(script)};
  {
    const std::lock_guard guard(mutex_);
    if (std::exchange(is_turn_taken_, true)) return awaiting_turn_.push_back(std::move(job));
  }
  request->launch(take_turn(std::move(job)));
}

comm::Routine AccessRequests::take_turn(Job job) {
  // The operation owns this routine, so the routine must not own the operation.
  AccessRequest &request = *job.request;
  job.request = nullptr;
  try {
    co_await job.script(request);
  } catch (const Error &error) {
    request.fault = error;
  }
  Job next;
  {
    const std::lock_guard guard(mutex_);
    is_turn_taken_ = !awaiting_turn_.empty();
    if (!is_turn_taken_) co_return;
    next = std::move(awaiting_turn_.front());
    awaiting_turn_.pop_front();
  }
  const AccessRequestPtr following = next.request;
  following->launch(take_turn(std::move(next)));
}

void AccessRequests::wait_for_all() {
  std::unique_lock guard(mutex_);
  if (kept_.empty()) return;
  const std::vector<AccessRequestPtr> started = kept_;
  guard.unlock();
  for (const AccessRequestPtr &request : started) request->wait();
  guard.lock();
  std::erase_if(kept_, [](const AccessRequestPtr &each) { return each->is_complete(); });
}

void AccessRequests::stop_background() {
  if (worker_.joinable()) worker_.join();
}

}  // namespace transom::io
