/* rma/queue_lock.*, hand_over_lock and MappedRoute::wait_in_queue. Three ranks lock for ever, in
 * either kind. A compare-and-swap loop is one step, and so is a section under the queue's guard.
 * overtaking.pml has the readers that leave the queue early. wakeup.pml has the wake-up. */
#include "switches.inc"

#define CONFLICT_CHECK 1      /* fails: assertion */
#define NO_PASSING 2          /* fails: cycle */
#define HAND_OVER_AT_UNLOCK 3 /* fails: cycle */
#define HAND_OVER_AT_JOIN 4   /* fails: cycle */

chan queue = [3] of { byte, bool };
byte readers;
bool writer, is_granted[3];
bool first_rank_waits;

#define is_free(exclusive) (!writer && (!exclusive || readers == 0 || !HAS(CONFLICT_CHECK)))
#define can_grant (queue ? [_, false] && is_free(false) || queue ? [_, true] && is_free(true))

inline take(exclusive) {
  assert(!writer && (!exclusive || readers == 0));
  if
  :: exclusive -> writer = true
  :: else -> readers++
  fi
}

inline hand_over() {
  do
  :: atomic {
       can_grant -> queue ? seat, wants;
       take(wants);
       is_granted[seat] = true;
       first_rank_waits = first_rank_waits && seat != 0;
       wants = false;
       seat = 0
     }
  :: else -> break
  od
}

inline acquire() {
  if
  :: atomic { is_free(is_exclusive) && (len(queue) == 0 || !HAS(NO_PASSING)) -> take(is_exclusive) }
  :: else ->
     atomic { queue ! me, is_exclusive; first_rank_waits = first_rank_waits || me == 0 }
     if
     :: HAS(HAND_OVER_AT_JOIN) -> hand_over()
     :: else
     fi;
     atomic { is_granted[me] -> is_granted[me] = false }
  fi
}

proctype Rank(byte me) {
  bool is_exclusive, is_awaited, wants;
  byte seat;
  do
  :: atomic { if :: is_exclusive = true :: is_exclusive = false fi }
     acquire();
     atomic {
       if
       :: is_exclusive -> writer = false
       :: else -> readers--
       fi;
       is_exclusive = false;
       is_awaited = len(queue) > 0 && readers == 0 && HAS(HAND_OVER_AT_UNLOCK)
     }
     if
     :: atomic { is_awaited -> is_awaited = false }; hand_over()
     :: else
     fi
  :: me != 0 -> break
  od
}

init { atomic { read_switch(); run Rank(0); run Rank(1); run Rank(2) } }

/* One rank stands for all. The others may stop at any time. */
ltl nobody_starves { []<> !first_rank_waits }
