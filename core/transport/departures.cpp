#include "transport/departures.hpp"

#include <utility>

#include "transport/state.hpp"

namespace transom::transport {
namespace {

using Kind = DepartureHeader::Kind;

/// Dropped if there is no room, since a held answer could outlast its asker and block our exit.
void answer(int peer, Departures::Question question) NEEDS_ENGINE_LOCK {
  const DepartureHeader header{Kind::answer, question};
  try_send({peer, Protocol::departure, Urgency::normal, header}, {});
}

}  // namespace

Departures::Question Departures::ask(int peer) {
  const DepartureHeader header{Kind::question, ++last_question_};
  send({peer, Protocol::departure, Urgency::normal, header});
  return last_question_;
}

bool Departures::is_answered(int peer, Question question) const {
  const auto found = answers_.find(peer);
  return (found != answers_.end() && found->second >= question) ||
         state->connections.has_left(peer);
}

void Departures::forget(int peer) {
  unanswered_.erase(peer);
  answers_.erase(peer);
}

void Departures::begin_leaving() {
  stage_ = Stage::leaving;
  for (const auto &[peer, question] : std::exchange(unanswered_, {})) answer(peer, question);
}

void Departures::receive(const Fragment &fragment) {
  const auto header = fragment.header_as<DepartureHeader>();
  if (header.kind > Kind::answer) {
    state->connections.receive(fragment.source, header);
  } else if (header.kind == Kind::answer) {
    answers_[fragment.source] = header.number;
  } else if (stage_ == Stage::working) {
    unanswered_[fragment.source] = header.number;
  } else if (stage_ == Stage::leaving) {
    answer(fragment.source, header.number);
  }
}

}  // namespace transom::transport
