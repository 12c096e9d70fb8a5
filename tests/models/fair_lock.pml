/* rma/fair_lock.hpp, and Window::acquire and release_lock. Three ranks lock for ever, in either
 * kind. A compare-and-swap loop is one step. wakeup.pml justifies `is_rung`. */
#include "switches.inc"

#define CONFLICT_CHECK 1 /* fails: assertion */
#define NO_PASSING 2     /* fails: cycle */
#define WAKE_AT_UNLOCK 3 /* fails: cycle */

#define RANKS 3
#define TICKETS 4

byte readers, head, tail;
bool writer, is_rung[RANKS];
bool first_rank_waits;

#define has_queue (head != tail)
#define is_free (!writer && (!is_exclusive || readers == 0 || !HAS(CONFLICT_CHECK)))

inline take() {
  assert(!writer && (!is_exclusive || readers == 0));
  if
  :: is_exclusive -> writer = true
  :: else -> readers++
  fi
}

inline wake_lock_waiters() {
  d_step { is_rung[0] = true; is_rung[1] = true; is_rung[2] = true }
}

inline acquire() {
  if
  :: atomic { is_free && (!has_queue || !HAS(NO_PASSING)) -> take() }
  :: else ->
     d_step {
       ticket = tail;
       tail = (tail + 1) % TICKETS;
       first_rank_waits = first_rank_waits || me == 0
     }
     do
     :: atomic {
          is_rung[me] = false;
          if
          :: is_free && head == ticket -> head = (head + 1) % TICKETS; ticket = 0; take(); break
          :: else
          fi
        }
        is_rung[me]
     od;
     if
     :: !is_exclusive && has_queue -> wake_lock_waiters()
     :: else
     fi
  fi
}

proctype Rank(byte me) {
  bool is_exclusive, is_awaited;
  byte ticket;
  do
  :: atomic { if :: is_exclusive = true :: is_exclusive = false fi }
     acquire();
     d_step {
       first_rank_waits = first_rank_waits && me != 0;
       if
       :: is_exclusive -> writer = false
       :: else -> readers--
       fi;
       is_exclusive = false;
       is_awaited = has_queue && HAS(WAKE_AT_UNLOCK)
     }
     if
     :: atomic { is_awaited -> is_awaited = false; wake_lock_waiters() }
     :: else
     fi
  od
}

init { atomic { read_switch(); run Rank(0); run Rank(1); run Rank(2) } }

/* The ranks are alike, so one stands for all. */
ltl nobody_starves { []<> !first_rank_waits }
