#pragma once

#include <cstdint>
#include <map>
#include <unordered_map>

#include "transport/message.hpp"

namespace transom::transport {

/// Learns that a peer has called MPI_Finalize. The answer to a question comes only then, and after
/// all else that the peer has sent or has done about our earlier messages. So whatever still awaits
/// that peer will wait for ever. Everything here needs the engine lock.
class Departures final : public Receiver {
 public:
  using Question = std::uint64_t;

  Question ask(int peer);
  bool is_answered(int peer, Question question) const;

  /// This rank will start no more communication.
  void begin_leaving();
  bool is_leaving() const { return stage_ != Stage::working; }
  /// All ranks are leaving, and their channels may be closed.
  void end_leaving() { stage_ = Stage::gone; }

  void receive(const Fragment &fragment) override;

 private:
  enum class Stage { working, leaving, gone };

  Stage stage_ = Stage::working;
  Question last_question_ = 0;
  /// The latest with each peer. An answer also settles the earlier questions.
  std::map<int, Question> unanswered_;
  std::unordered_map<int, Question> answers_;
};

}  // namespace transom::transport
