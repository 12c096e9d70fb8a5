// The individual and the shared file pointer.
#include "io/file.hpp"

namespace transom::io {
namespace {

struct Adder final : comm::Reducer {
  Adder() { kernel = datatype::dense_kernel(datatype::Element::int64, datatype::Operation::sum); }
  void apply(const Buffer &inout, const Buffer &in) const override {
    kernel(inout.address, in.address, in.count);
  }
};

}  // namespace

struct Seeking {
  void merge(const Seeking &other) {
    offset.merge(other.offset);
    whence.merge(other.whence);
  }

  Spread offset;
  Spread whence;
};

std::int64_t File::to_bytes(std::int64_t etypes) const {
  std::int64_t bytes = 0;
  if (__builtin_mul_overflow(etypes, view_.unit(), &bytes)) {
    fail(ErrorClass::argument, "offset is ", etypes, " etypes of ", view_.unit(),
         " bytes, which does not fit in 64 bits");
  }
  return bytes;
}

std::int64_t File::position() const {
  require_random_access();
  return position_ / view_.unit();
}

std::int64_t File::shared_position() {
  require_random_access();
  return shared_pointer_->get() / view_.unit();
}

std::int64_t File::byte_offset(std::int64_t position) const {
  if (position < 0) fail(ErrorClass::argument, "offset is ", position, ", which is negative");
  return view_.offset_of(to_bytes(position));
}

/// The arguments count etypes, and the result bytes.
std::int64_t File::destination(std::int64_t offset, Whence whence, std::int64_t current) {
  std::int64_t base = whence == Whence::current ? current : 0;
  if (whence == Whence::end) base = (view_.end_position(size()) + view_.unit() - 1) / view_.unit();
  const std::int64_t etypes = datatype::checked_sum(base, offset);
  if (etypes < 0) {
    fail(ErrorClass::argument, "offset is ", offset, ", which leads to the negative position ",
         etypes);
  }
  return to_bytes(etypes);
}

void File::seek(std::int64_t offset, Whence whence) {
  position_ = destination(offset, whence, position());
}

void File::seek_shared(std::int64_t offset, Whence whence, Fault fault) {
  const Seeking all = agree_now(*communicator_, std::move(fault),
                                Seeking{offset, static_cast<std::int64_t>(whence)});
  require_same(all.offset, "offset");
  if (!all.whence.is_uniform()) {
    fail(ErrorClass::not_same, "whence must be the same on all ranks");
  }
  agree_now(*communicator_, fault_of([&] {
    if (communicator_->rank() != 0) return;
    shared_pointer_->set(destination(offset, whence, shared_position()));
  }));
}

/// Collective. The last rank learns the total, so it moves the pointer for all.
std::int64_t File::take_ordered_position(std::int64_t bytes) {
  const int last = communicator_->size() - 1;
  std::int64_t through_here = 0;
  std::int64_t base = 0;
  const datatype::Datatype &type = datatype::int64_type();
  comm::Collective collective(*communicator_);
  const comm::Scope scope{collective, *communicator_};
  collective.run(comm::scan(scope, {&bytes, 1, type}, {&through_here, 1, type}, Adder()));
  if (communicator_->rank() == last) base = shared_pointer_->advance(through_here);
  collective.run(comm::broadcast(scope, {&base, 1, type}, last));
  return base + through_here - bytes;
}

}  // namespace transom::io
