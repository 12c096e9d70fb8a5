#include "io/domains.hpp"

#include <gtest/gtest.h>

namespace transom::io {
namespace {

constexpr std::int64_t mebibyte = 1 << 20;
const std::vector<int> five_hosts{0, 0, 1, 1, 2, 2, 3, 3, 4, 4};
const StorageTraits lustre{mebibyte, 64, false};

TEST(Domains, GiveEachStripeToOneHost) {
  const Domains domains = Domains::plan({}, lustre, five_hosts);
  EXPECT_EQ(domains.aggregators, (std::vector<int>{0, 2, 4, 6, 8}));
  EXPECT_EQ(domains.chunk_bytes, mebibyte);
  EXPECT_EQ(2 * domains.buffer_bytes(), 16 * mebibyte);
}

TEST(Domains, SpreadTheAggregatorsThatWereAskedFor) {
  EXPECT_EQ(Domains::plan({.cb_nodes = 7}, lustre, five_hosts).aggregators,
            (std::vector<int>{0, 2, 4, 6, 8, 1, 3}));
  EXPECT_EQ(Domains::plan({.cb_nodes = 99}, lustre, five_hosts).aggregator_count(), 10);
}

TEST(Domains, SuitTheNumberOfServers) {
  for (const auto &[servers, aggregators] : {std::pair{2, 4}, {8, 4}, {15, 5}, {7, 5}}) {
    EXPECT_EQ(Domains::plan({.striping_factor = servers}, lustre, five_hosts).aggregator_count(),
              aggregators);
  }
}

TEST(Domains, StayWithinTheBuffer) {
  for (const std::int64_t size : {2, 3, 1000, 700'000, 3'000'000, 50'000'000}) {
    const Domains domains = Domains::plan({.cb_buffer_size = size}, lustre, five_hosts);
    EXPECT_LE(2 * domains.buffer_bytes(), size);
    EXPECT_EQ(mebibyte % domains.chunk_bytes, 0) << "no chunk straddles two stripes";
  }
}

}  // namespace
}  // namespace transom::io
