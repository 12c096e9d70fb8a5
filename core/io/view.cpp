#include "io/view.hpp"

#include "datatype/excerpt.hpp"
#include "io/pattern.hpp"

namespace transom::io {
namespace {

using datatype::checked_product;
using datatype::checked_sum;
using datatype::Datatype;

/// Returns whether the type's blocks are disjoint. The error class is the one that MPICH gives.
bool check_order(const Datatype &type, const char *role, bool is_for_writing) {
  if (type.size() == 0) return true;
  if (type.map().data.layout->depth > datatype::deepest_excerpt) {
    fail(ErrorClass::type, role, " nests more than ", datatype::deepest_excerpt, " levels deep");
  }
  if (type.true_lower_bound() < 0) {
    fail(ErrorClass::io, role, " has the displacement ", type.true_lower_bound(),
         ", but a view's may not be negative");
  }
  const Pattern pattern = pattern_of(type);
  if (!pattern.is_ascending) {
    fail(ErrorClass::io, "the displacements of ", role,
         " decrease, but a view's must be in ascending order");
  }
  if (is_for_writing && !pattern.is_disjoint) {
    fail(ErrorClass::io, "blocks of ", role, " overlap, which needs MPI_MODE_RDONLY");
  }
  return pattern.is_disjoint;
}

}  // namespace

View::View() : filetype_(datatype::byte_type().shared_from_this()) {}

View::View(std::int64_t displacement, const Datatype &etype, datatype::DatatypePtr filetype,
           bool is_for_writing)
    : displacement_(displacement),
      unit_(std::max<std::int64_t>(etype.size(), 1)),
      filetype_(std::move(filetype)) {
  if (displacement < 0) fail(ErrorClass::argument, "disp is ", displacement, ", which is negative");
  check_order(etype, "etype", is_for_writing);
  is_disjoint_ = check_order(*filetype_, "filetype", is_for_writing);
  if (filetype_->size() % unit_ != 0) {
    fail(ErrorClass::argument, "filetype has ", filetype_->size(),
         " bytes, which is no multiple of etype's ", unit_);
  }
  has_holes_ = !is_empty() && (!filetype_->map().data.layout->is_run() ||
                               filetype_->extent() != filetype_->size());
}

bool View::is_ordered(std::int64_t position, std::int64_t bytes) const {
  const Datatype &type = *filetype_;
  return is_disjoint_ && (type.extent() >= type.true_upper_bound() - type.true_lower_bound() ||
                          position / type.size() == (position + bytes - 1) / type.size());
}

std::int64_t View::offset_of(std::int64_t position) const {
  if (has_holes_) {
    return checked_sum(displacement_, datatype::displacement_at(*filetype_, position));
  }
  return checked_sum(checked_sum(displacement_, filetype_->true_lower_bound()), position);
}

std::int64_t View::position_of(std::int64_t offset, std::int64_t first, std::int64_t end) const {
  if (first == end || offset_of(first) >= offset) return first;
  if (offset_of(end - 1) < offset) return end;
  // The answer is after `first`, and not after `end`.
  for (--end; end - first > 1;) {
    const std::int64_t middle = first + (end - first) / 2;
    (offset_of(middle) < offset ? first : end) = middle;
  }
  return end;
}

std::int64_t View::end_position(std::int64_t file_size) const {
  if (is_empty()) return 0;
  const Datatype &type = *filetype_;
  // Whole instances that lie in the file come first.
  const std::int64_t room = file_size - checked_sum(displacement_, type.true_upper_bound());
  const std::int64_t whole = room >= 0 && type.extent() > 0 ? room / type.extent() + 1 : 0;
  const std::int64_t first = checked_product(whole, type.size());
  return position_of(file_size, first, checked_sum(first, type.size()));
}

datatype::DatatypePtr View::excerpt(std::int64_t position, std::int64_t bytes,
                                    std::int64_t base) const {
  return datatype::excerpt(*filetype_, position, bytes, displacement_ - base);
}

datatype::Span View::span_of(std::int64_t position, std::int64_t bytes) const {
  const std::int64_t last = checked_sum(position, bytes) - 1;
  if (!has_holes_ || is_ordered(position, bytes)) {
    return {offset_of(position), checked_sum(offset_of(last), 1)};
  }
  const datatype::DatatypePtr part = excerpt(position, bytes);
  if (part->true_lower_bound() < 0) {
    fail(ErrorClass::io, "the filetype's extent of ", filetype_->extent(), " leads to the offset ",
         part->true_lower_bound());
  }
  return {part->true_lower_bound(), part->true_upper_bound()};
}

}  // namespace transom::io
