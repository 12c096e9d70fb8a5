#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <optional>

#include "base/error.hpp"
#include "base/spread.hpp"
#include "comm/basic_collectives.hpp"

// How the ranks of a window agree, in messages whose size does not grow with their number.
namespace transom::rma {

/// Collective. Throws on every rank if any has a fault, since the others would hang.
void agree(comm::Communicator &communicator, const std::optional<Error> &fault);

/// A structure of 64-bit words, each of which is combined with others by taking the larger.
template <class Fields>
using WordsOf = std::array<std::uint64_t, sizeof(Fields) / sizeof(std::uint64_t)>;

template <class Fields>
void keep_larger(Fields &fields, const Fields &others) {
  auto words = std::bit_cast<WordsOf<Fields>>(fields);
  std::ranges::transform(words, std::bit_cast<WordsOf<Fields>>(others), words.begin(),
                         [](std::uint64_t a, std::uint64_t b) { return std::max(a, b); });
  fields = std::bit_cast<Fields>(words);
}

/// Collective.
template <class Fields>
void find_largest(comm::Communicator &communicator, Fields &fields) {
  auto words = std::bit_cast<WordsOf<Fields>>(fields);
  comm::allreduce_largest(communicator, words);
  fields = std::bit_cast<Fields>(words);
}

}  // namespace transom::rma
