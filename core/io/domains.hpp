#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "io/hints.hpp"

namespace transom::io {

/// What the ranks know of where a file is stored, merged so that all plan alike.
struct StorageTraits {
  void merge(const StorageTraits &other);

  std::int64_t block_size = 1;
  std::int64_t processors = 1;
  bool is_local = true;
};

/// How two-phase I/O divides a file. It is cut into chunks that are dealt round to the aggregators,
/// so a block or a stripe always belongs to one rank, which then keeps its lock and its cache.
struct Domains {
  /// `hosts` has a number for each rank.
  static Domains plan(const Hints &hints, const StorageTraits &traits, std::span<const int> hosts);
  bool operator==(const Domains &other) const = default;

  std::int64_t aggregator_count() const { return std::ssize(aggregators); }
  int aggregator_of(std::int64_t chunk) const { return aggregators[chunk % aggregator_count()]; }
  std::int64_t chunks_per_round() const { return aggregator_count() * chunks_per_buffer; }
  /// An aggregator has two buffers: one is filled while the other is emptied.
  std::int64_t buffer_bytes() const { return chunk_bytes * chunks_per_buffer; }

  std::vector<int> aggregators;
  std::int64_t chunk_bytes = 1;
  std::int64_t chunks_per_buffer = 1;
  /// Pieces that lie this far apart on average gain nothing from being gathered.
  std::int64_t coarse_bytes = 1;
};

}  // namespace transom::io
