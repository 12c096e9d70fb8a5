#include "datatype/constructors.hpp"

#include <algorithm>
#include <utility>

namespace transom::datatype {
namespace {

DatatypePtr make(TypeMap &&map) { return make_pooled<Datatype>(std::move(map)); }

std::int64_t padded_end_of(std::int64_t count, std::int64_t stride, const Datatype &type) {
  return swept({type.lower_bound(), *type.map().padded_end}, count, stride).end;
}

TypeMap repeated(std::int64_t count, std::int64_t stride, const Datatype &type) {
  TypeMap map = type.map();
  map.data.layout = repeat(count, stride, map.data.layout);
  if (count == 0) map.markers.reset();
  if (map.markers) map.markers = swept(*map.markers, count, stride);
  if (count > 0 && map.padded_end) map.padded_end = padded_end_of(count, stride, type);
  return map;
}

DatatypePtr dealt(const Deal &deal, const Datatype &type) {
  const std::int64_t whole_blocks = deal.size / deal.block;
  const std::int64_t own_blocks =
      whole_blocks / deal.processes + (deal.position < whole_blocks % deal.processes ? 1 : 0);
  const auto offset_of = [&](std::int64_t block) {
    return checked_product(block * deal.block, type.extent());
  };
  Composer share;
  DatatypePtr blocks;
  if (own_blocks > 0) {
    const std::int64_t stride = own_blocks > 1 ? offset_of(deal.processes) : 0;
    blocks = strided(own_blocks, deal.block, stride, type);
    share.add(offset_of(deal.position), 1, *blocks);
  }
  const bool has_rest = whole_blocks % deal.processes == deal.position;
  share.add(offset_of(whole_blocks), has_rest ? deal.size % deal.block : 0, type);
  return resized(*share.finish(), 0, checked_product(deal.size, type.extent()));
}

}  // namespace

[[gnu::flatten]] DatatypePtr contiguous(std::int64_t count, const Datatype &type) {
  return make(repeated(count, type.extent(), type));
}

DatatypePtr strided(std::int64_t count, std::int64_t length, std::int64_t stride,
                    const Datatype &type) {
  if (length == 1) return make(repeated(count, stride, type));
  return make(
      repeated(count, stride, Datatype(repeated(count > 0 ? length : 0, type.extent(), type))));
}

DatatypePtr scattered(Numbers offsets, std::int64_t length, const Datatype &type) {
  const std::int64_t bytes = checked_product(length, type.size());
  std::size_t joins = 0;
  for (std::size_t index = 1; index < offsets.size(); ++index) {
    // A difference that wraps around only changes which way the type is made.
    const std::uint64_t step = static_cast<std::uint64_t>(offsets[index]) - offsets[index - 1];
    joins += step == static_cast<std::uint64_t>(bytes) ? 1 : 0;
  }
  // A list of array indices is often long and used once, and has little to merge.
  if (type.is_predefined() && type.is_dense() && bytes != 0 && 3 * joins < 2 * offsets.size()) {
    TypeMap map = type.map();
    map.data = equal_blocks(std::move(offsets), bytes);
    map.padded_end.reset();
    return make(std::move(map));
  }
  Composer composer;
  composer.add(0, 0, type);  // Even an empty list has a basic type.
  for (const std::int64_t offset : offsets) composer.add(offset, length, type);
  return composer.finish();
}

DatatypePtr resized(const Datatype &type, std::int64_t lower_bound, std::int64_t extent) {
  TypeMap map = type.map();
  map.markers = Span{lower_bound, checked_sum(lower_bound, extent)};
  return make(std::move(map));
}

DatatypePtr duplicate(const Datatype &type) {
  DatatypePtr copy = make(TypeMap(type.map()));
  if (type.is_committed()) copy->commit();
  return copy;
}

void Composer::add(std::int64_t displacement, std::int64_t count, const Datatype &type) {
  const TypeMap &part = type.map();
  if (count > 0 && part.markers) {
    const Span markers = shifted(swept(*part.markers, count, type.extent()), displacement);
    map_.markers = map_.markers ? hull(*map_.markers, markers) : markers;
  }
  // A block without data gives its basic type only to a type that has no data at all.
  if (parts_.empty()) map_.basic = part.basic;
  const std::int64_t bytes = checked_product(count, type.size());
  if (bytes == 0) return;
  if (map_.basic != part.basic) map_.basic = nullptr;
  map_.alignment = std::max(map_.alignment, part.alignment);
  if (part.padded_end) {
    const std::int64_t end = checked_sum(displacement, padded_end_of(count, type.extent(), type));
    map_.padded_end = std::max(end, map_.padded_end.value_or(end));
  }
  add_signature(bytes, type);

  const std::int64_t origin = checked_sum(displacement, part.data.origin);
  if (part.data.layout->is_run() && (count == 1 || type.extent() == type.size())) {
    layout_.add_block(origin, bytes);
    return;
  }
  if (count != last_.count || &type != last_.type) {
    last_ = {count, &type, repeat(count, type.extent(), part.data.layout)};
  }
  layout_.add(origin, last_.layout);
}

void Composer::add_signature(std::int64_t bytes, const Datatype &type) {
  const SignaturePtr &signature = type.map().signature;
  if (parts_.empty() || parts_.back().signature != signature) parts_.push_back({0, signature});
  parts_.back().count = checked_sum(parts_.back().count, bytes / signature->size);
}

DatatypePtr Composer::finish() {
  map_.data = layout_.finish();
  if (parts_.size() == 1) map_.signature = parts_.front().signature;
  if (parts_.size() > 1) map_.signature = std::make_shared<Signature>(std::move(parts_));
  return make(std::move(map_));
}

DatatypePtr subarray(std::span<const Slice> dimensions, const Datatype &type) {
  TypeMap map = type.map();
  std::int64_t extent = type.extent();
  for (const Slice &slice : dimensions) {
    map.data = {checked_sum(map.data.origin, checked_product(slice.start, extent)),
                repeat(slice.subsize, extent, map.data.layout)};
    extent = checked_product(slice.size, extent);
  }
  map.markers = Span{0, extent};
  return make(std::move(map));
}

DatatypePtr distributed_array(std::span<const Deal> dimensions, const Datatype &type) {
  DatatypePtr inner = type.shared_from_this();
  for (const Deal &deal : dimensions) inner = dealt(deal, *inner);
  return inner;
}

}  // namespace transom::datatype
