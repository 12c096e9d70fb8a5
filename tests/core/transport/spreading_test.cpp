#include "transport/spreading.hpp"

#include <gtest/gtest.h>

#include <bitset>
#include <thread>
#include <vector>

namespace transom::transport {
namespace {

struct FakeScheduler : Scheduler {
  int current_processor() const override { return processor; }
  cpu_set_t allowed_processors() const override {
    cpu_set_t set;
    CPU_ZERO(&set);
    for (const int member : allowed) CPU_SET(member, &set);
    return set;
  }
  bool has_processor_for_each_thread() const override { return !is_busy; }
  void move_to(int destination) override {
    processor = destination;
    ++moves;
  }

  int processor = 5;
  std::vector<int> allowed{2, 5};
  bool is_busy = false;
  int moves = 0;
};

/// Both ranks start on processor 5.
struct TwoRanks : testing::Test {
  void take_turns(int turns) {
    for (int turn = 0; turn < turns; ++turn) {
      for (Spreader *rank : {&first_rank, &first_rank, &second_rank, &second_rank}) {
        rank->note_overdue_wait();
      }
    }
  }

  Occupants occupants{};
  FakeScheduler first, second;
  Spreader first_rank{occupants, 0, first}, second_rank{occupants, 1, second};
};

TEST_F(TwoRanks, StartApartAndStay) {
  take_turns(100);
  EXPECT_EQ(first.processor, 5);
  EXPECT_EQ(second.processor, 2);
  EXPECT_EQ(first.moves + second.moves, 1);
}

TEST_F(TwoRanks, OnlyOneLeavesASharedProcessor) {
  second.processor = 5;
  take_turns(Spreader::turns_before_moving);
  EXPECT_NE(first.processor, second.processor);
  take_turns(100);
  EXPECT_EQ(first.moves + second.moves, 2);
}

TEST_F(TwoRanks, StayWhereTheSchedulerSwapsThem) {
  for (int swap = 0; swap < 20; ++swap) {
    std::swap(first.processor, second.processor);
    take_turns(10);
  }
  EXPECT_EQ(first.moves + second.moves, 1);
}

TEST_F(TwoRanks, ShareWhileOthersNeedTheRest) {
  second.processor = 5;
  first.is_busy = second.is_busy = true;
  take_turns(100);
  EXPECT_EQ(first.processor, second.processor);
  first.is_busy = second.is_busy = false;
  std::this_thread::sleep_for(Spreader::gap_between_attempts);
  take_turns(Spreader::turns_before_moving);
  EXPECT_NE(first.processor, second.processor);
}

TEST_F(TwoRanks, KeepToTheirBinding) {
  second.processor = 5;
  first.allowed = second.allowed = {5};
  take_turns(100);
  EXPECT_EQ(first.processor, 5);
  EXPECT_EQ(second.processor, 5);
}

TEST(Scheduler, AMoveLeavesTheThreadUnbound) {
  Scheduler scheduler;
  const cpu_set_t before = scheduler.allowed_processors();
  ASSERT_GT(CPU_COUNT(&before), 0);
  for (int processor = 0; processor < CPU_SETSIZE; ++processor) {
    scheduler.move_to(processor);
    const cpu_set_t after = scheduler.allowed_processors();
    ASSERT_TRUE(CPU_EQUAL(&before, &after));
  }
}

/// Linux 6.2 and later: a thread may use those processors of its cpuset that it last asked for.
struct FakeKernel : Scheduler {
  cpu_set_t allowed_processors() const override {
    cpu_set_t set;
    CPU_ZERO(&set);
    for (int processor = 0; processor < 8; ++processor) {
      if (mask()[processor]) CPU_SET(processor, &set);
    }
    return set;
  }
  bool allow(const cpu_set_t &processors) override {
    for (int processor = 0; processor < 8; ++processor)
      asked[processor] = CPU_ISSET(processor, &processors);
    if (asked.count() == 1 && asked_during_move.any()) asked = asked_during_move;
    return true;
  }
  std::bitset<8> mask() const { return cpuset & asked; }

  std::bitset<8> cpuset{0x0f}, asked{0xff}, asked_during_move;
};

TEST(Scheduler, AMovedThreadStillGrowsWithItsCpuset) {
  FakeKernel kernel;
  kernel.move_to(1);
  kernel.cpuset = 0x3f;
  EXPECT_EQ(kernel.mask(), 0x3f);
}

TEST(Scheduler, AMovedThreadKeepsItsBinding) {
  FakeKernel kernel;
  kernel.asked = 0x06;
  kernel.move_to(1);
  kernel.cpuset = 0x3f;
  EXPECT_EQ(kernel.mask(), 0x06);
}

TEST(Scheduler, AMoveKeepsAMaskThatAnotherThreadSetsMeanwhile) {
  FakeKernel kernel;
  kernel.asked_during_move = 0x0c;
  kernel.move_to(1);
  EXPECT_EQ(kernel.mask(), 0x0c);
}

TEST(Scheduler, SeesMoreThreadsThanProcessors) {
  std::vector<std::jthread> spinners;
  for (unsigned count = 0; count < std::thread::hardware_concurrency() + 4; ++count) {
    spinners.emplace_back([](const std::stop_token &stop) {
      while (!stop.stop_requested()) std::this_thread::yield();
    });
  }
  EXPECT_FALSE(Scheduler().has_processor_for_each_thread());
}

}  // namespace
}  // namespace transom::transport
