/* rma::Stripe, rma::apply() and memory::Hazard. One thread adds to a word, and a second adds to a
 * vector that holds it. A third adds to the word too, but has no hazard pointer, and so always
 * locks. Any locked accumulate on the word may be the one that opens the stripe. */
#include "switches.inc"

#define SECOND_LOOK 1        /* fails: assertion */
#define MEMBARRIER 2         /* fails: assertion */
#define WAIT_FOR_HAZARDS 3   /* fails: assertion */
#define ATOMICS_UNDER_LOCK 4 /* fails: assertion */
#define SAME_OPENING 5       /* fails: assertion */

#define WORDS 3
#define VECTORS 2
#define CLOSED 0

byte word, opening = CLOSED, last_opening;
bool is_locked;
/* What other threads see of the hazard pointer, and what is still in its thread's store buffer. */
byte hazard, buffered_hazard;
byte finished;

inline lock() { d_step { !is_locked -> is_locked = true } }

inline drain_store_buffer() {
  hazard = (buffered_hazard != 0 -> buffered_hazard : hazard);
  buffered_hazard = 0
}

inline add_with_plain_stores() { old = word; d_step { word = old + 1; old = 0 } }

inline add_under_lock() {
  lock();
  if
  :: d_step { opening == CLOSED -> last_opening++; opening = last_opening }
  :: true
  fi;
  if
  :: opening != CLOSED && HAS(ATOMICS_UNDER_LOCK) -> word++
  :: else -> add_with_plain_stores()
  fi;
  is_locked = false
}

inline try_while_open() {
  seen = opening;
  if
  :: seen != CLOSED ->
     if
     :: buffered_hazard = seen
     :: hazard = seen
     fi;
     if
     :: opening == seen || !HAS(SECOND_LOOK) || (opening != CLOSED && !HAS(SAME_OPENING)) ->
        d_step { drain_store_buffer(); word++; is_done = true }
     :: else
     fi;
     d_step { hazard = 0; buffered_hazard = 0; seen = 0 }
  :: else
  fi
}

proctype Words() {
  byte round, seen, old;
  bool is_done;
  do
  :: round == WORDS -> break
  :: else ->
     try_while_open();
     if
     :: is_done
     :: else -> add_under_lock()
     fi;
     d_step { is_done = false; round++ }
  od;
  finished++
}

proctype LockedWord() {
  byte old;
  add_under_lock();
  finished++
}

proctype Vectors() {
  byte round, closed, old;
  do
  :: round == VECTORS -> break
  :: else ->
     lock();
     if
     :: opening != CLOSED ->
        d_step { closed = opening; opening = CLOSED }
        if
        :: HAS(MEMBARRIER) -> d_step { drain_store_buffer() }
        :: else
        fi;
        d_step { hazard != closed || !HAS(WAIT_FOR_HAZARDS) -> closed = 0 }
     :: else
     fi;
     add_with_plain_stores();
     d_step { is_locked = false; round++ }
  od;
  finished++
}

init {
  atomic { read_switch(); run Words(); run LockedWord(); run Vectors() }
  finished == 3 -> assert(word == WORDS + 1 + VECTORS)
}

ltl all_finish { []<> (finished == 3) }
