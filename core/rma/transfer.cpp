#include "rma/transfer.hpp"

#include "base/error.hpp"

namespace transom::rma {
namespace {

using datatype::Buffer;
using datatype::Datatype;

void require_fit(std::int64_t bytes, const char *from, std::int64_t room, const char *to) {
  if (bytes > room) {
    fail(ErrorClass::truncate, "the ", from, " buffer has ", bytes, " bytes, but the ", to,
         " buffer has room for ", room);
  }
}

void require_same_elements(const Buffer &buffer, const char *role, const Datatype &target) {
  const Datatype *basic = buffer.type->basic();
  if (buffer.bytes() != 0 && (basic == nullptr || basic->element() != target.element() ||
                              basic->size() != target.basic()->size())) {
    fail(ErrorClass::type, "the ", role, " is ", buffer.type->description(), " and the target is ",
         target.description(), ", but an accumulate needs one predefined type throughout");
  }
}

class TransferRequest final : public comm::Request {
 public:
  explicit TransferRequest(int target) : target_(target) {}
  std::string subject() const override {
    return text("a one-sided transfer with target ", target_);
  }

 private:
  int target_;
};

}  // namespace

RequestPtr new_request_for(int target) { return std::make_shared<TransferRequest>(target); }

void Transfer::check() const {
  const Datatype &target = *target_type;
  if (!target.is_committed()) fail(ErrorClass::type, "target_datatype is not committed");
  if (action == Action::compare_and_swap && !target.supports_compare_and_swap()) {
    fail(ErrorClass::type, "the datatype is ", target.description(),
         ", but must be a predefined integer, logical or byte type");
  }
  if (!target.is_dense() || target_count > INT32_MAX || target.size() > INT32_MAX) {
    datatype::span_of(target, target_count);
  }
  require_fit(origin.bytes(), "origin", target_bytes(), "target");
  if (fetches()) {
    require_fit(target_bytes(), "target", result.bytes(),
                action == Action::get ? "origin" : "result");
  }
  if (is_empty() || (action != Action::accumulate && action != Action::get_accumulate)) return;

  if (target.basic() == nullptr) {
    fail(ErrorClass::type, "target_datatype mixes predefined types, which an accumulate cannot");
  }
  if (!target.supports(operation)) {
    fail(ErrorClass::operation, datatype::name(operation), " is not defined for ",
         target.description());
  }
  require_same_elements(origin, "origin", target);
  require_same_elements(result, "result", target);
}

Place place_of(std::int64_t offset, std::int64_t count, const Datatype &type) {
  const datatype::Span span = datatype::span_of(type, count);
  Place place{offset, {}};
  if (__builtin_add_overflow(offset, span.first, &place.touched.first) ||
      __builtin_add_overflow(offset, span.end, &place.touched.end)) {
    fail(ErrorClass::rma_range, "byte offset ", offset, " puts the target buffer beyond 64 bits");
  }
  return place;
}

Place place_of(const Transfer &transfer, std::int64_t unit) {
  std::int64_t offset = 0;
  if (__builtin_mul_overflow(transfer.displacement, unit, &offset)) {
    fail(ErrorClass::rma_range, "displacement ", transfer.displacement, " in units of ", unit,
         " bytes is beyond 64 bits");
  }
  return place_of(offset, transfer.target_count, *transfer.target_type);
}

}  // namespace transom::rma
