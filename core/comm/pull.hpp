#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "base/function_ref.hpp"
#include "comm/shared_send.hpp"

namespace transom::comm {

/// The receiver's end of a rendezvous with one copy: it reads the data where the sender has it, in
/// shared pages.
class Pull {
 public:
  /// `location` is a SharedLocation from a request to send.
  Pull(int peer, std::span<const std::byte> location, std::int64_t bytes);

  /// Calls `take(address of the data)` while the pages are sure to stay, or returns false. Then
  /// messages must carry what is left.
  bool try_read(FunctionRef<void(const std::byte *)> take) const;

 private:
  std::uint64_t version_ = 0;
  std::shared_ptr<std::byte> record_;
  std::shared_ptr<std::byte> data_;
};

}  // namespace transom::comm
