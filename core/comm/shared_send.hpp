#pragma once

#include <cstdint>
#include <memory>

#include "base/pool.hpp"
#include "datatype/buffer.hpp"
#include "memory/block_pool.hpp"
#include "memory/export.hpp"

namespace transom::comm {

/// Where a send's data lies in its host's file. It holds while the record keeps that version.
struct SharedLocation {
  std::uint64_t data_offset;
  std::uint64_t record_offset;
  std::uint64_t version;
};

/// Lets the receiver of one send map its data.
class SharedSend {
 public:
  /// Null unless the data is contiguous, long, sent unchanged many times, and in shared pages.
  static std::shared_ptr<SharedSend> of(const datatype::Buffer &data);

  explicit SharedSend(const datatype::Buffer &data);
  SharedLocation location() const { return {data_offset_, record_.offset(), version_}; }

 private:
  bool try_offer();

  memory::SharedBlock record_;
  memory::Export export_;
  std::uint64_t version_ = 0;
  std::uint64_t data_offset_ = 0;
};

}  // namespace transom::comm
