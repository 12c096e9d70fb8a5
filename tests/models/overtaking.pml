/* rma::Overtaking, in MappedRoute::wait_in_queue and LockProxy. Two ranks repeat epochs that share
 * two locks in opposite orders, while a writer wants each of those locks. The queue stands for that
 * of queue_lock.pml. */
#include "switches.inc"

#define OVERTAKING 1       /* fails: cycle */
#define WRITER_CHECK 2     /* fails: assertion */
#define GROWING_PATIENCE 3 /* fails: cycle */

/* After so many turns, a reader's patience outlasts any epoch that can end at all. */
#define IMPATIENT_TURNS 2

typedef Lock {
  chan queue = [3] of { byte };
  byte readers;
  bool writer;
  byte turns_behind[2]
}
Lock locks[2];
byte writers_done;

#define lock locks[target]
#define has_waited (turns <= IMPATIENT_TURNS || !HAS(GROWING_PATIENCE) || timeout)

inline leave_first_place() {
  lock.queue ? _;
  lock.turns_behind[0] = 0;
  lock.turns_behind[1] = 0
}

inline share() {
  atomic {
    if
    :: !lock.writer && len(lock.queue) == 0
    :: else ->
       lock.queue ! me;
       turns = lock.turns_behind[me] + 1;
       lock.turns_behind[me] = (turns > IMPATIENT_TURNS -> IMPATIENT_TURNS : turns);
       if
       :: !lock.writer && lock.queue ? [eval(me)] -> leave_first_place()
       :: HAS(OVERTAKING) && has_waited && (!lock.writer || !HAS(WRITER_CHECK)) ->
          lock.queue ?? eval(me)
       fi
    fi;
    assert(!lock.writer);
    lock.readers++;
    turns = 0
  }
}

proctype Reader(byte me) {
  byte target = me, turns;
  do
  :: share();
     target = 1 - me;
     share();
     locks[0].readers--;
     d_step { locks[1].readers--; target = me }
  od
}

proctype Writer(byte me; byte target) {
  lock.queue ! me;
  atomic {
    !lock.writer && lock.readers == 0 && lock.queue ? [eval(me)] ->
    leave_first_place();
    lock.writer = true
  }
  d_step { assert(lock.readers == 0); lock.writer = false; writers_done++ }
}

init {
  atomic { read_switch(); run Reader(0); run Reader(1); run Writer(2, 0); run Writer(3, 1) }
}

ltl writers_get_in { []<> (writers_done == 2) }
