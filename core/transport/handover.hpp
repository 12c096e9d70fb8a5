#pragma once

#include <string>
#include <string_view>

#include "base/file_descriptor.hpp"

namespace transom::transport {

/// Hands a descriptor to the other ranks of a host, over a Unix socket that has no file. A taker
/// must be the same user, and must know the secret in the invitation.
class Handover {
 public:
  Handover();

  const std::string &invitation() const { return invitation_; }
  void give(int descriptor, int takers) const;
  static FileDescriptor take(std::string_view invitation);

 private:
  std::string invitation_;
  FileDescriptor listener_;
};

}  // namespace transom::transport
