// The way of a read or a write: the checks, the file pointers, and who moves the bytes.
#include "io/file.hpp"
#include "io/independent.hpp"

namespace transom::io {
namespace {

// A shorter access is over before a thread could have started.
constexpr std::int64_t least_background_bytes = 1 << 20;

comm::Routine move_apart(Storage &storage, const View &view, AccessRequest &request,
                         bool is_atomic) {
  request.moved = move_alone(storage, view, request.access, is_atomic);
  co_return;
}

}  // namespace

void File::check(Call &call) const {
  Access &access = call.access;
  if (access.direction == Direction::write) {
    require_writable();
  } else if ((mode_ & mode::write_only) != 0) {
    fail(ErrorClass::access, description(), " was opened with MPI_MODE_WRONLY");
  }
  if (call.pointer == Pointer::explicit_offset || call.pointer == Pointer::individual) {
    require_random_access();
  }
  if (call.offset < 0) fail(ErrorClass::argument, "offset is ", call.offset, ", which is negative");
  access.position = to_bytes(call.offset);

  const std::int64_t bytes = access.bytes();
  if (bytes % view_.unit() != 0) {
    fail(ErrorClass::type, "the buffer has ", bytes, " bytes, which is no multiple of the etype's ",
         view_.unit());
  }
  if (bytes == 0 || !view_.is_empty()) return;
  if (access.direction == Direction::write) {
    fail(ErrorClass::io, "the filetype of the view of ", description(),
         " is empty, so it has no room for ", bytes, " bytes");
  }
  access = {access.direction, {}, nullptr};
}

/// Finds the position, and moves the pointer past the access. A faulty access becomes an empty one.
void File::place(Call &call) {
  Access &access = call.access;
  attempt(call.fault, [&] { check(call); });
  if (call.fault) access = {access.direction, {}, nullptr};
  const std::int64_t bytes = access.bytes();
  if (call.pointer == Pointer::individual) access.position = position_.fetch_add(bytes);
  if (call.pointer == Pointer::ordered) access.position = take_ordered_position(bytes);
  if (call.pointer == Pointer::shared && bytes > 0)
    access.position = shared_pointer_->advance(bytes);
  if (call.is_collective && bytes > 0) {
    attempt(call.fault, [&] { view_.span_of(access.position, bytes); });
  }
}

bool File::gathers(Direction direction) const {
  return two_phase_ && !is_atomic_ && wants_gathering(direction);
}

comm::Routine File::move_together(comm::Collective &collective, const Access &access, Moved &moved,
                                  Fault &fault) {
  const comm::Scope scope{collective, *communicator_};
  if (gathers(access.direction)) {
    co_await two_phase_->move(scope, view_, access, buffering_of(access.direction), moved, fault);
  } else {
    attempt(fault, [&] { moved = move_alone(*storage_, view_, access, is_atomic_); });
  }
  Nothing nothing;
  co_await agree(scope, nothing, fault);
}

std::int64_t File::perform(Call call) {
  if (call.is_collective) requests_.wait_for_all();
  place(call);
  const Access &access = call.access;
  Moved moved;
  if (call.is_collective) {
    comm::Collective collective(*communicator_);
    collective.run(move_together(collective, access, moved, call.fault));
  } else {
    attempt(call.fault, [&] { moved = move_alone(*storage_, view_, access, is_atomic_); });
  }
  // The pointer ends after the last etype that was touched, so a failed access can be repeated.
  if (call.pointer == Pointer::individual) {
    const std::int64_t left = access.bytes() - (call.fault ? 0 : moved.in_file);
    if (left > 0) position_ -= left / view_.unit() * view_.unit();
  }
  if (call.fault) throw Error(*call.fault);
  return moved.in_memory;
}

AccessRequestPtr File::start(Call call) {
  place(call);
  if (call.fault && !call.is_collective) throw Error(*call.fault);
  auto request = std::make_shared<AccessRequest>(call.is_collective ? communicator_.get() : nullptr,
                                                 call.access, description());
  request->fault = call.fault;
  const AccessRequests::Script script = [this,
                                         is_collective = call.is_collective](AccessRequest &self) {
    return is_collective ? move_together(self, self.access, self.moved, self.fault)
                         : move_apart(*storage_, view_, self, is_atomic_);
  };
  // A conversion may call the program's functions, which expect one of its own threads.
  const bool suits_background =
      call.access.bytes() >= least_background_bytes && !call.access.conversion && !is_atomic_;
  if (call.is_collective && gathers(call.access.direction)) {
    requests_.start_in_turn(request, script);
  } else if (suits_background) {
    requests_.start_in_background(request, script);
  } else {
    requests_.start_now(request, script);
  }
  if (call.fault) throw Error(*call.fault);
  return request;
}

}  // namespace transom::io
