#include "transport/departures.hpp"

#include <utility>

#include "transport/engine.hpp"

namespace transom::transport {
namespace {

struct DepartureHeader {
  Departures::Question question;
  std::uint64_t is_answer;
};

void send_about_departure(int peer, const DepartureHeader &header) {
  send({peer, Protocol::departure, Urgency::normal, header});
}

}  // namespace

Departures::Question Departures::ask(int peer) {
  send_about_departure(peer, {++last_question_, 0});
  return last_question_;
}

bool Departures::is_answered(int peer, Question question) const {
  const auto answer = answers_.find(peer);
  return answer != answers_.end() && answer->second >= question;
}

void Departures::begin_leaving() {
  stage_ = Stage::leaving;
  for (const auto &[peer, question] : std::exchange(unanswered_, {})) {
    send_about_departure(peer, {question, 1});
  }
}

void Departures::receive(const Fragment &fragment) {
  const auto header = fragment.header_as<DepartureHeader>();
  if (header.is_answer != 0) {
    answers_[fragment.source] = header.question;
  } else if (stage_ == Stage::working) {
    unanswered_[fragment.source] = header.question;
  } else if (stage_ == Stage::leaving) {
    send_about_departure(fragment.source, {header.question, 1});
  }
}

}  // namespace transom::transport
