#include "memory/export_record.hpp"

#include <algorithm>
#include <bit>

namespace transom::memory {
namespace {

using MappableWords = std::array<std::uint64_t, sizeof(Mappable) / 8>;

}  // namespace

ExportRecord::Snapshot ExportRecord::read() const {
  const std::uint64_t before = version_.load();
  MappableWords words;
  std::copy(words_.begin(), words_.end(), words.begin());
  if (before % 2 == 1 || version_.load() != before) return {before, {}};
  return {before, std::bit_cast<Mappable>(words)};
}

void ExportRecord::write(std::uint64_t serial, const Mappable &mappable) {
  ++version_;
  if (serial_.load(std::memory_order_relaxed) != serial) {
    is_kept_.store(false, std::memory_order_relaxed);
    serial_.store(serial, std::memory_order_release);
  }
  const auto words = std::bit_cast<MappableWords>(mappable);
  for (std::size_t index = 0; index < 2 + 2 * mappable.count; ++index) {
    words_[index].store(words[index], std::memory_order_release);
  }
  ++version_;
}

}  // namespace transom::memory
