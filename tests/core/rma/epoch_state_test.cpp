#include "rma/epoch_state.hpp"

#include <gtest/gtest.h>

#include "base/error.hpp"

namespace transom::rma {
namespace {

class Epochs : public testing::Test {
 protected:
  /// Why the call is refused, or an empty string.
  template <class Call>
  static std::string refusal_of(Call call) {
    std::optional<Error> fault;
    attempt(fault, call);
    EXPECT_TRUE(!fault || fault->error_class() == ErrorClass::rma_sync);
    return fault ? fault->what() : "";
  }

  std::optional<int> locked;
  EpochState epochs{[] { return "window 'w'"; }, [this] { return locked; }};
};

TEST_F(Epochs, NothingIsOpenAtFirst) {
  EXPECT_FALSE(epochs.allows_transfer(Claim::none));
  EXPECT_EQ(refusal_of([&] { epochs.check_transfer(1, Claim::none); }),
            "no access epoch covers rank 1 of window 'w': no epoch is open; a fence, a start or a "
            "lock must come first");
  EXPECT_THROW(epochs.check_flush(1, Claim::none), Error);
  EXPECT_THROW(epochs.check_flush_all(), Error);
  EXPECT_THROW(epochs.check_unlock(1, Claim::none), Error);
  EXPECT_THROW(epochs.check_unlock_all(), Error);
  EXPECT_THROW(epochs.check_complete(), Error);
  EXPECT_THROW(epochs.check_wait(), Error);
  EXPECT_NO_THROW(epochs.check_free());
}

TEST_F(Epochs, AFenceBindsOnlyOnceATransferFollows) {
  epochs.note_fence(false);
  EXPECT_NO_THROW(epochs.check_transfer(1, Claim::none));
  EXPECT_NO_THROW(epochs.check_lock(1, Claim::none, false));
  EXPECT_NO_THROW(epochs.check_start());
  epochs.note_transfer();
  EXPECT_EQ(refusal_of([&] { epochs.check_lock(1, Claim::none, false); }),
            "window 'w' cannot be locked while transfers since the last MPI_Win_fence await the "
            "next one");
  EXPECT_THROW(epochs.check_free(), Error);
  EXPECT_NO_THROW(epochs.check_fence());
  epochs.note_fence(true);
  EXPECT_THROW(epochs.check_transfer(1, Claim::none), Error);
}

TEST_F(Epochs, ALockCoversItsTargetOnly) {
  epochs.note_lock();
  locked = 2;
  EXPECT_TRUE(epochs.locks_quickly());
  EXPECT_TRUE(epochs.allows_transfer(Claim::shared_lock));
  EXPECT_FALSE(epochs.allows_transfer(Claim::none));
  EXPECT_THROW(epochs.check_lock(2, Claim::shared_lock, false), Error);
  EXPECT_EQ(refusal_of([&] { epochs.check_fence(); }),
            "window 'w' cannot have a fence while rank 2 is locked");
  locked.reset();
  epochs.check_start();
  EXPECT_FALSE(epochs.locks_quickly());
}

TEST_F(Epochs, LockAllIsNotUnlockedOneByOne) {
  epochs.note_lock_all(false);
  EXPECT_TRUE(epochs.needs_lock(Claim::none));
  EXPECT_FALSE(epochs.needs_lock(Claim::one_of_all));
  EXPECT_THROW(epochs.check_unlock(1, Claim::one_of_all), Error);
  epochs.note_lock_all(true);
  EXPECT_FALSE(epochs.needs_lock(Claim::none));
}

TEST_F(Epochs, AnExposureExcludesFencesButNotAccess) {
  epochs.note_exposure(true);
  EXPECT_THROW(epochs.check_post(), Error);
  EXPECT_THROW(epochs.check_fence(), Error);
  EXPECT_THROW(epochs.check_free(), Error);
  EXPECT_NO_THROW(epochs.check_start());
}

TEST_F(Epochs, NoLocksLeavesUncheckedOnes) {
  epochs.forbid_locks(true);
  EXPECT_THROW(epochs.check_lock(1, Claim::none, false), Error);
  EXPECT_THROW(epochs.check_lock_all(false), Error);
  EXPECT_NO_THROW(epochs.check_lock(1, Claim::none, true));
  epochs.note_lock();
  EXPECT_FALSE(epochs.locks_quickly());
}

}  // namespace
}  // namespace transom::rma
