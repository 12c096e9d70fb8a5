#include "transport/departures.hpp"

#include <utility>

#include "transport/engine.hpp"

namespace transom::transport {
namespace {

struct DepartureHeader {
  Departures::Question question;
  std::uint64_t is_answer;
};

/// Dropped if there is no room, since a held answer could outlast its asker and block our exit.
void answer(int peer, Departures::Question question) {
  const DepartureHeader header{question, 1};
  try_send({peer, Protocol::departure, Urgency::normal, header}, {});
}

}  // namespace

Departures::Question Departures::ask(int peer) {
  const DepartureHeader header{++last_question_, 0};
  send({peer, Protocol::departure, Urgency::normal, header});
  return last_question_;
}

bool Departures::is_answered(int peer, Question question) const {
  const auto found = answers_.find(peer);
  return found != answers_.end() && found->second >= question;
}

void Departures::begin_leaving() {
  stage_ = Stage::leaving;
  for (const auto &[peer, question] : std::exchange(unanswered_, {})) answer(peer, question);
}

void Departures::receive(const Fragment &fragment) {
  const auto header = fragment.header_as<DepartureHeader>();
  if (header.is_answer != 0) {
    answers_[fragment.source] = header.question;
  } else if (stage_ == Stage::working) {
    unanswered_[fragment.source] = header.question;
  } else if (stage_ == Stage::leaving) {
    answer(fragment.source, header.question);
  }
}

}  // namespace transom::transport
