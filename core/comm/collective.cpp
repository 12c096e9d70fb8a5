#include "comm/collective.hpp"

#include "comm/point_to_point.hpp"
#include "transport/engine.hpp"

namespace transom::comm {

class Collective::SendStep final : public Send, public ListHook<SendStep>, public Pooled {
 public:
  SendStep(Collective &owner, int peer, const Buffer &data)
      : Send(nullptr, {owner.context_, peer, owner.tag_}, data), owner_(owner) {}

  void complete() override NEEDS_ENGINE_LOCK {
    Request::complete();
    owner_.on_step_complete();
  }

 private:
  Collective &owner_;
};

class Collective::ReceiveStep final : public Receive, public ListHook<ReceiveStep>, public Pooled {
 public:
  ReceiveStep(Collective &owner, int peer, const Buffer &buffer, const Combiner &combiner = {})
      : Receive(nullptr, {owner.context_, peer, owner.tag_}, buffer, combiner), owner_(owner) {}

  void complete() override NEEDS_ENGINE_LOCK {
    Request::complete();
    owner_.on_step_complete();
  }

  /// Does what combine() put off.
  void reduce() const {
    const auto &[result, operand, reducer, is_peer_first] = combination;
    if (is_peer_first) {
      copy(result, operand);
      apply(result, buffer());
    } else {
      apply(buffer(), operand);
      copy(result, buffer());
    }
  }

  Combination combination;
  Scratch scratch;

 private:
  void apply(const Buffer &inout, const Buffer &in) const {
    const Reducer &reducer = *combination.reducer;
    if (reducer.kernel != nullptr) return reducer.kernel(inout.address, in.address, in.count);
    reducer.apply(inout, in);
  }

  Collective &owner_;
};

/// The background collectives whose round has ended.
class Scheduler final : public transport::Task {
 public:
  bool is_ready() const override { return has_ready_.load(std::memory_order_acquire); }

  void advance() override {
    while (Collective *collective = take()) {
      collective->end_round();
      collective->advance();
    }
  }

  /// Needs the engine lock.
  void add(Collective &collective) {
    ready_.push_back(collective);
    has_ready_.store(true, std::memory_order_release);
  }

 private:
  Collective *take() {
    if (!is_ready()) return nullptr;
    const transport::EngineLock lock;
    if (ready_.is_empty()) return nullptr;
    Collective &first = ready_.front();
    first.unlink();
    has_ready_.store(!ready_.is_empty(), std::memory_order_relaxed);
    return &first;
  }

  List<Collective> ready_;
  std::atomic<bool> has_ready_{false};
};

namespace {

Scheduler scheduler;

std::string name_in_job(int peer) {
  return text(transport::describe(peer), peer < transport::size() ? " of the job" : "");
}

}  // namespace

void start_collectives() { transport::add_task(scheduler); }

[[gnu::flatten]] void Collective::run(Routine routine) {
  next_ = routine.handle();
  while (!routine.is_done()) {
    next_.resume();
    if (routine.is_done()) break;
    if (!start_round()) {
      transport::wait_until(
          [this] { return unfinished_steps_.load(std::memory_order_acquire) == 0; },
          [this] { return text("for ", awaited_peer(), " in ", subject()); },
          [this] { return ranks_needed_by_round(); });
    }
    end_round();
  }
  routine.rethrow_failure();
  check();
}

void Collective::launch(Routine routine) {
  rearm();
  failure_ = nullptr;
  is_in_background_ = true;
  has_received_ = false;
  routine_ = std::move(routine);
  next_ = routine_.handle();
  advance();
}

void Collective::advance() {
  while (!routine_.is_done()) {
    next_.resume();
    if (routine_.is_done()) break;
    // Once a round is under way, the thread that sees it end owns this object.
    if (!start_round()) return;
    end_round();
  }
  finish();
}

void Collective::finish() {
  try {
    routine_.rethrow_failure();
  } catch (...) {
    failure_ = std::current_exception();
  }
  discard_steps();
  routine_ = {};
  const transport::EngineLock lock;
  complete();
}

/// True if the round is over already.
bool Collective::start_round() {
  const transport::EngineLock lock;
  // The count starts too high by one, so that the round cannot end while steps are starting.
  int steps = 1;
  sends_.for_each([&](SendStep & /*step*/) { ++steps; });
  receives_.for_each([&](ReceiveStep & /*step*/) { ++steps; });
  unfinished_steps_.store(steps, std::memory_order_relaxed);
  // Sends go first, since peers may be waiting for them.
  sends_.for_each([](SendStep &step) {
    transport::assume_engine_lock();
    step.start();
  });
  receives_.for_each([](ReceiveStep &step) {
    transport::assume_engine_lock();
    step.start();
  });
  steps = unfinished_steps_.load(std::memory_order_relaxed) - 1;
  unfinished_steps_.store(steps, std::memory_order_relaxed);
  return steps == 0;
}

void Collective::on_step_complete() {
  const int steps = unfinished_steps_.load(std::memory_order_relaxed) - 1;
  if (steps == 0 && is_in_background_) scheduler.add(*this);
  unfinished_steps_.store(steps, std::memory_order_release);
}

void Collective::end_round() {
  has_received_ = has_received_ || !receives_.is_empty();
  receives_.for_each([this](const ReceiveStep &step) {
    if (step.message_bytes() != step.buffer().bytes()) [[unlikely]]
      note_mismatch(step.address().peer, step.message_bytes(), step.buffer().bytes());
    else if (step.combination.reducer != nullptr)
      step.reduce();
  });
  discard_steps();
}

void Collective::discard_steps() {
  sends_.clear([](SendStep &step) { delete &step; });
  receives_.clear([](ReceiveStep &step) { delete &step; });
}

void Collective::send(int peer, const Buffer &data) {
  // A short message needs no step, unless it would overtake one that has.
  if (sends_.is_empty() && send_at_once({context_, peer, tag_}, data)) return;
  auto *step = new SendStep(*this, peer, data);
  if (has_received_) step->note_fresh_data();
  sends_.push_back(*step);
}

void Collective::receive(int peer, const Buffer &buffer) {
  receives_.push_back(*new ReceiveStep(*this, peer, buffer));
}

void Collective::deliver(const Buffer &to, const Buffer &from) {
  if (to.bytes() == from.bytes()) return copy(to, from);
  note_mismatch(transport::rank(), from.bytes(), to.bytes());
  datatype::copy(to, from, std::min(to.bytes(), from.bytes()));
}

void Collective::combine(int peer, const Combination &combination) {
  const bool lands_in_result =
      !combination.is_peer_first && combination.result.address != combination.operand.address;
  Scratch scratch = lands_in_result ? Scratch() : Scratch(combination.result);
  auto *step =
      new ReceiveStep(*this, peer, lands_in_result ? combination.result : scratch.buffer());
  step->combination = combination;
  step->scratch = std::move(scratch);
  receives_.push_back(*step);
}

void Collective::combine_on_arrival(int peer, const Combination &combination) {
  const Combiner combiner{combination.reducer->kernel, combination.operand.address};
  if (combiner.kernel != nullptr)
    return receives_.push_back(*new ReceiveStep(*this, peer, combination.result, combiner));
  // Where the order is free, take the one that needs no copy.
  Combination cheapest = combination;
  if (combination.reducer->is_commutative)
    cheapest.is_peer_first = combination.result.address == combination.operand.address;
  combine(peer, cheapest);
}

[[gnu::noinline]] void Collective::note_mismatch(int peer, std::int64_t sent,
                                                 std::int64_t expected) {
  if (failure_ || (sent < expected && allows_short_messages_)) return;
  failure_ = std::make_exception_ptr(
      Error(sent > expected ? ErrorClass::truncate : ErrorClass::not_same,
            text(name_of(peer), " sent ", sent, " bytes where this rank expected ", expected,
                 ": the ranks' counts or types do not match")));
}

std::string Collective::name_of(int peer) const {
  if (communicator_ == nullptr) return name_in_job(peer);
  const int rank = communicator_->group()->rank_of(peer);
  if (rank >= 0) return text("rank ", rank);
  const int remote_rank = communicator_->peers().rank_of(peer);
  return remote_rank >= 0 ? text("remote rank ", remote_rank) : name_in_job(peer);
}

std::string Collective::awaited_peer() const {
  const auto is_pending = [](const MessageEnd &step) { return !step.is_complete(); };
  const MessageEnd *step = receives_.find(is_pending);
  if (step == nullptr) step = sends_.find(is_pending);
  return step != nullptr ? name_of(step->address().peer) : "the other ranks";
}

std::vector<int> Collective::ranks_needed_by_round() const {
  std::vector<int> ranks;
  const auto add = [&](const MessageEnd &step) {
    for (const int rank : step.needed_ranks()) ranks.push_back(rank);
  };
  receives_.for_each(add);
  sends_.for_each(add);
  return ranks;
}

std::string Collective::subject() const {
  return text(is_in_background_ ? "a non-blocking collective" : "a collective",
              communicator_ != nullptr ? text(" on ", communicator_->description()) : "");
}

}  // namespace transom::comm
