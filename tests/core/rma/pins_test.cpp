#include <gtest/gtest.h>
#include <sys/mman.h>

#include "base/mapping.hpp"
#include "memory/host_file.hpp"
#include "rma/adoption/pages.hpp"

namespace transom::rma::adoption {
namespace {

class Pins : public testing::Test {
 protected:
  static void SetUpTestSuite() {
    const memory::host_file::Plan plan{1, 0};
    memory::host_file::open(memory::host_file::create(plan), plan, 0);
  }

  Pages pages(int first, int end) const {
    return {address_of(memory_) + first * page_size(), address_of(memory_) + end * page_size()};
  }

  void *memory_ =
      mmap(nullptr, 4 * page_size(), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
};

TEST_F(Pins, KeepPagesFromBeingAdopted) {
  pin(pages(1, 2));
  EXPECT_TRUE(has_pins());
  EXPECT_STREQ(adopt(pages(0, 4)).refusal, "an RDMA transfer was using the pages");
  EXPECT_STREQ(adopt(pages(2, 4)).refusal, nullptr);
  unpin(pages(1, 2));
  EXPECT_FALSE(has_pins());
  EXPECT_STREQ(adopt(pages(0, 2)).refusal, nullptr);
  release(pages(0, 4));
}

TEST_F(Pins, PutOffTheGivingBackUntilTheLastIsGone) {
  ASSERT_STREQ(adopt(pages(0, 3)).refusal, nullptr);
  pin(pages(1, 4));
  pin(pages(2, 3));
  release(pages(0, 3));
  EXPECT_FALSE(is_adopted(pages(0, 1)));
  EXPECT_TRUE(is_adopted(pages(1, 3)));
  unpin(pages(1, 4));
  EXPECT_FALSE(is_adopted(pages(1, 2)));
  EXPECT_TRUE(is_adopted(pages(2, 3)));
  unpin(pages(2, 3));
  EXPECT_FALSE(is_adopted(pages(2, 3)));
}

}  // namespace
}  // namespace transom::rma::adoption
