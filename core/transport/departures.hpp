#pragma once

#include <cstdint>
#include <map>
#include <unordered_map>

#include "transport/message.hpp"

namespace transom::transport {

/// The header of every message of Protocol::departure.
struct DepartureHeader {
  enum class Kind : std::uint64_t {
    question,
    answer,
    /// To a foreign process: this one has called MPI_Finalize.
    leaving,
    /// To a foreign process: nothing follows. The number counts the introductions that it settles.
    goodbye,
    /// From the network channel itself: the way to that foreign process is broken.
    loss,
  };

  Kind kind;
  std::uint64_t number;
};

/// Whether this header ends what its sender has for its receiver, until they are introduced again.
inline bool is_goodbye(Protocol protocol, std::span<const std::byte> header) {
  return protocol == Protocol::departure &&
         Fragment{0, header, {}, 0, true}.header_as<DepartureHeader>().kind ==
             DepartureHeader::Kind::goodbye;
}

/// Learns that a peer has called MPI_Finalize. The answer to a question comes only then, and after
/// all else that the peer has sent or has done about our earlier messages. So whatever still awaits
/// that peer will wait for ever.
class Departures final : public Receiver {
 public:
  using Question = std::uint64_t;

  Question ask(int peer) NEEDS_ENGINE_LOCK;
  bool is_answered(int peer, Question question) const NEEDS_ENGINE_LOCK;
  void forget(int peer);

  /// This rank will start no more communication.
  void begin_leaving() NEEDS_ENGINE_LOCK;
  bool is_leaving() const { return stage_ != Stage::working; }
  /// All ranks are leaving, and their channels may be closed.
  void end_leaving() NEEDS_ENGINE_LOCK { stage_ = Stage::gone; }

  void receive(const Fragment &fragment) override NEEDS_ENGINE_LOCK;

 private:
  enum class Stage { working, leaving, gone };

  Stage stage_ = Stage::working;
  Question last_question_ = 0;
  /// The latest with each peer. An answer also settles the earlier questions.
  std::map<int, Question> unanswered_;
  std::unordered_map<int, Question> answers_;
};

}  // namespace transom::transport
