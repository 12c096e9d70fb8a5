#include "io/access.hpp"

#include "datatype/signature.hpp"

namespace transom::io {
namespace {

constexpr std::int64_t batch_limit = 8 << 20;

}  // namespace

Batch Batches::next() {
  const std::int64_t position = access_.position + moved_.in_file;
  if (!access_.conversion) {
    batch_bytes_ = bytes_;
    return {position, access_.memory};
  }
  const datatype::Signature &stored = *access_.conversion->stored().map().signature;
  const std::int64_t limit = moved_.in_file + std::min(bytes_ - moved_.in_file, batch_limit);
  const std::int64_t end = std::max(datatype::whole_primitives_in(stored, limit), primitives_ + 1);
  batch_bytes_ = datatype::bytes_of(stored, end) - moved_.in_file;
  if (converted_.data() == nullptr || batch_bytes_ > batch_limit) {
    converted_ = PooledBytes(std::max(batch_bytes_, std::min(bytes_, batch_limit)));
  }
  if (access_.direction == Direction::write) {
    access_.conversion->encode(access_.memory, primitives_, end - primitives_, converted_.data());
  }
  return {position, {converted_.data(), batch_bytes_}};
}

void Batches::finish(std::int64_t bytes) {
  moved_.in_file += bytes;
  if (bytes < batch_bytes_) bytes_ = moved_.in_file;
  batch_bytes_ = 0;
  if (!access_.conversion) {
    moved_.in_memory = moved_.in_file;
    return;
  }
  const std::int64_t end =
      datatype::whole_primitives_in(*access_.conversion->stored().map().signature, moved_.in_file);
  if (access_.direction == Direction::read && end > primitives_) {
    access_.conversion->decode(access_.memory, primitives_, end - primitives_, converted_.data());
  }
  primitives_ = end;
  moved_.in_memory = datatype::bytes_of(*access_.memory.type->map().signature, end);
}

}  // namespace transom::io
