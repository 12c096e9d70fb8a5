#include "datatype/datatype.hpp"

#include <array>
#include <atomic>
#include <utility>

#include "base/text.hpp"

namespace transom::datatype {
namespace {

/// Each thread takes numbers in batches, which spares most types an atomic.
std::uint64_t new_serial() {
  constexpr std::uint64_t batch = 1024;
  static constinit std::atomic<std::uint64_t> next_batch{batch};
  [[gnu::tls_model("initial-exec")]] thread_local std::uint64_t next = 0;
  if (next % batch == 0) next = next_batch.fetch_add(batch, std::memory_order_relaxed);
  return next++;
}

}  // namespace

Datatype::Datatype(TypeMap &&map)
    : size_(map.data.layout->size), basic_(map.basic), serial_(new_serial()), map_(std::move(map)) {
  if (size_ == 0) map_.data.origin = 0;
  const Span data = shifted(map_.data.layout->span, map_.data.origin);
  checked_difference(data.end, data.first);
  true_lower_bound_ = data.first;
  true_upper_bound_ = data.end;

  if (size_ == 0 || map_.markers) {
    map_.padded_end.reset();
  } else {
    const std::int64_t end = std::max(data.end, map_.padded_end.value_or(data.end));
    map_.padded_end = checked_sum(end, -checked_difference(end, data.first) & (map_.alignment - 1));
  }
  const Span bounds = map_.markers.value_or(Span{data.first, map_.padded_end.value_or(data.end)});
  lower_bound_ = bounds.first;
  extent_ = checked_difference(bounds.end, bounds.first);

  if (basic_ != nullptr) {
    element_ = basic_->element_;
    operations_ = basic_->operations_;
  }
}

Datatype::Datatype(TypeMap map, const Identity &identity) : Datatype(std::move(map)) {
  basic_ = map_.basic = this;
  name_ = identity.name;
  element_ = identity.element;
  operations_ = identity.operations;
  comparable_ = identity.supports_compare_and_swap;
  commit();
}

void Datatype::commit() const {
  if (committed_) return;
  dense_ = map_.data.layout->is_run() && map_.data.origin == 0 && extent_ == size_;
  committed_ = true;
}

std::string Datatype::description() const {
  if (is_predefined()) return name_;
  if (basic_ != nullptr) return text("a derived type of ", basic_->name_);
  return size_ == 0 ? "an empty derived type" : "a derived type of several predefined types";
}

const char *name(Operation operation) {
  static constexpr std::array<const char *, operation_count> names{
      "MPI_SUM",  "MPI_MIN", "MPI_MAX",  "MPI_PROD",   "MPI_BAND",   "MPI_BOR",     "MPI_BXOR",
      "MPI_LAND", "MPI_LOR", "MPI_LXOR", "MPI_MINLOC", "MPI_MAXLOC", "MPI_REPLACE", "MPI_NO_OP"};
  return names[static_cast<int>(operation)];
}

}  // namespace transom::datatype
