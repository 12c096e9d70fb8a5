#pragma once

#include <array>
#include <span>
#include <vector>

#include "base/file_descriptor.hpp"

namespace transom::transport {

/// Hands descriptors to other processes of a host, over a Unix socket that has no file. A taker
/// must be the same user, and must know the secret in the invitation.
class Handover {
 public:
  struct Invitation {
    std::array<char, 32> socket;
    std::array<char, 32> secret;
  };

  Handover();

  const Invitation &invitation() const { return invitation_; }
  void give(std::span<const int> descriptors, int takers) const;

  /// Joins the giver's queue. It fails if that is full, unless it may wait.
  static FileDescriptor ask(const Invitation &invitation, bool may_wait);
  /// Waits for the answer to ask().
  static std::vector<FileDescriptor> take(const FileDescriptor &connection, std::size_t count);

 private:
  Invitation invitation_{};
  FileDescriptor listener_;
};

}  // namespace transom::transport
