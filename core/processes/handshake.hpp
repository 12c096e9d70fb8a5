#pragma once

#include <poll.h>

#include <string>
#include <string_view>

#include "base/file_descriptor.hpp"

namespace transom::processes {

/// The hexadecimal digits of a port's secret.
inline constexpr std::size_t secret_digits = 32;

/// One end of a call to a port. Each end shows that it knows the secret, without telling it:
///
/// 1. The caller sends a challenge.
/// 2. The port sends its own, and a proof: a keyed hash of both and of the address that was called.
///    So a listener at another address cannot pass the call on.
/// 3. The caller sends its proof, and may not give up after that.
/// 4. The port admits it with one byte, or hangs up, and then the caller calls again.
///
/// No step blocks.
class Handshake {
 public:
  enum class Role { caller, port };
  enum class Stage { challenging, awaiting_challenge, awaiting_proof, proven, failed };

  Handshake(Role role, FileDescriptor connection, bool is_tcp);

  Stage stage() const { return stage_; }
  const FileDescriptor &connection() const { return connection_; }
  bool is_tcp() const { return is_tcp_; }
  pollfd awaited() const;
  /// Call it once that has come. It goes as far as the other end's proof.
  void advance(std::string_view secret);
  /// Step 3 or 4, once the other end is proven. None if that has hung up.
  FileDescriptor conclude(std::string_view secret);
  void give_up() { stage_ = Stage::failed; }

 private:
  Stage next_stage(std::string_view secret);
  bool say(std::string_view bytes) const;
  /// Reads towards a length. False if the connection has ended.
  bool read_up_to(std::size_t length);
  std::string proof_of(Role role, std::string_view secret) const;

  Role role_;
  FileDescriptor connection_;
  bool is_tcp_;
  Stage stage_;
  std::string own_challenge_;
  /// The other end's challenge, and then its proof.
  std::string received_;
};

}  // namespace transom::processes
