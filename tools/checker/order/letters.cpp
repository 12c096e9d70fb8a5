#include "tools/checker/order/letters.hpp"

#include <deque>
#include <map>

#include "tools/checker/courier.hpp"
#include "tools/checker/order/board.hpp"
#include "tools/checker/outbox.hpp"

namespace transom::checker {
namespace {

/// Then comes the clock.
enum LetterWord { channel_word, remark_word, lane_word, tick_word, header_words };

struct Letters {
  Courier courier;
  std::map<std::pair<int, std::uint64_t>, std::deque<Letter>> unread;
};
Lasting<Letters> letters;

void collect_letters() {
  letters->courier.receive([](int rank, const Words &words) {
    letters->unread[{rank, words[channel_word]}].push_back(
        {Clock(std::span(words).subspan(header_words)),
         {static_cast<Lane>(words[lane_word]), words[tick_word]},
         words[remark_word]});
  });
}

}  // namespace

void open_letters() {
  letters->courier.open(false);
  board::open(letters->courier.communicator());
}

void send_letters(std::span<const int> ranks, std::uint64_t channel, std::uint64_t remark) {
  Strand &strand = own_strand();
  strand.resolve();
  Words words{channel, remark, strand.lane(), strand.now().tick};
  const Clock clock = strand.release();
  words.insert(words.end(), clock.ticks().begin(), clock.ticks().end());
  for (const int rank : ranks) letters->courier.send(rank, words);
  ship_if_due();
}

std::optional<Letter> try_to_acquire_letter(int rank, std::uint64_t channel) {
  if (!letters->unread.contains({rank, channel})) collect_letters();
  const auto queue = letters->unread.find({rank, channel});
  if (queue == letters->unread.end()) return std::nullopt;
  Letter letter = std::move(queue->second.front());
  queue->second.pop_front();
  if (queue->second.empty()) letters->unread.erase(queue);
  own_strand().acquire(letter.clock.ticks());
  return letter;
}

void await_letter(int rank, std::uint64_t channel) {
  wait_for([&] {
    const Guard guard;
    return try_to_acquire_letter(rank, channel).has_value();
  });
}

bool acquire_letter_of_message(int rank, std::uint64_t channel, std::size_t earlier, bool takes) {
  collect_letters();
  const auto found = letters->unread.find({rank, channel});
  if (found == letters->unread.end()) return false;
  std::deque<Letter> &queue = found->second;
  const std::size_t last = queue.back().remark == may_be_out_of_order
                               ? queue.size() - 1
                               : std::min(earlier, queue.size() - 1);
  // Each letter covers those before it, in case its own receive completes later.
  for (std::size_t index = 1; index <= last; ++index)
    queue[index].clock.join(queue[index - 1].clock.ticks());
  own_strand().acquire(queue[last].clock.ticks());
  if (takes) queue.pop_front();
  if (queue.empty()) letters->unread.erase(found);
  return true;
}

void publish_clock() {
  board::publish(own_strand().release());
  ship_if_due();
}

void acquire_published(std::optional<int> rank) {
  Clock published;
  if (rank) {
    board::pull_from(*rank, published);
  } else {
    board::pull_all(published);
  }
  own_strand().acquire(published.ticks());
}

}  // namespace transom::checker
