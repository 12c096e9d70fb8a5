#pragma once

#include <optional>

#include "tools/checker/order/strand.hpp"

// Clocks that go along with the program's messages, collectives and epochs. Each pair of ranks has
// any number of channels, and each channel keeps its order.
namespace transom::checker {

struct Letter {
  Clock clock;
  /// When it was sent.
  Stamp sent;
  /// For the channel's own use.
  std::uint64_t remark = 0;
};

void open_letters();

/// Releases the strand. The ranks are those of MPI_COMM_WORLD.
void send_letters(std::span<const int> ranks, std::uint64_t channel, std::uint64_t remark = 0);

std::optional<Letter> try_to_acquire_letter(int rank, std::uint64_t channel);
/// For a letter that has been sent, or is about to be. It takes the lock itself.
void await_letter(int rank, std::uint64_t channel);

/// For a message that has arrived. Its letter was sent first, over the same ordered connection. So
/// many receives that were posted before it are still open, and may have matched earlier messages.
/// False if there is no letter.
bool acquire_letter_of_message(int rank, std::uint64_t channel, std::size_t earlier, bool takes);
/// The remark with which a sender says that its threads may have changed the order.
inline constexpr std::uint64_t may_be_out_of_order = 1;

// Where no letter can go, one side publishes its clock, and the other takes whatever has been
// published by one rank or all.
void publish_clock();
void acquire_published(std::optional<int> rank = {});

}  // namespace transom::checker
