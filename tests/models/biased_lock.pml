/* BiasedLock. Each thread takes the lock three times, and may earn the bias whenever it holds the
 * lock without it. */
#include "switches.inc"

#define SECOND_LOOK 1     /* fails: assertion */
#define MEMBARRIER 2      /* fails: assertion */
#define WAIT_FOR_HOLDER 3 /* fails: assertion */
#define ONE_FAVOURITE 4   /* fails: assertion */
#define BACK_OUT 5        /* fails: cycle */

#define THREADS 2
#define ROUNDS 3
#define NOBODY THREADS

byte bias = NOBODY, favourite = NOBODY;
bool is_held_by_bias, is_held_without_bias, is_fallback_locked;
/* Whether a thread's setting of is_held_by_bias is still in its store buffer. */
bool is_buffered[THREADS];
byte holders, finished;

inline drain(thread) {
  is_held_by_bias = is_held_by_bias || is_buffered[thread];
  is_buffered[thread] = false
}

inline clear_flag() { d_step { is_buffered[me] = false; is_held_by_bias = false } }

inline enter_by_bias() {
  if
  :: bias == me ->
     if
     :: is_buffered[me] = true
     :: is_held_by_bias = true
     fi;
     if
     :: bias == me || !HAS(SECOND_LOOK) -> has_entered = true
     :: else ->
        if
        :: HAS(BACK_OUT) -> clear_flag()
        :: else -> d_step { drain(me) }
        fi
     fi
  :: else
  fi
}

inline enter_without_bias() {
  d_step { !is_fallback_locked -> is_fallback_locked = true }
  if
  :: bias != NOBODY ->
     bias = NOBODY;
     if
     :: HAS(MEMBARRIER) -> d_step { drain(1 - me) }
     :: else
     fi;
     !is_held_by_bias || !HAS(WAIT_FOR_HOLDER)
  :: else
  fi;
  is_held_without_bias = true;
  if
  :: d_step {
       favourite == NOBODY || favourite == me || !HAS(ONE_FAVOURITE) -> favourite = me; bias = me
     }
  :: true
  fi
}

inline unlock() {
  if
  :: is_held_without_bias -> is_held_without_bias = false; is_fallback_locked = false
  :: else -> clear_flag()
  fi
}

proctype Thread(byte me) {
  bool has_entered;
  byte round;
  do
  :: round == ROUNDS -> break
  :: else ->
     enter_by_bias();
     if
     :: has_entered -> has_entered = false
     :: else -> enter_without_bias()
     fi;
     d_step { holders++; assert(holders == 1) }
     d_step { holders--; round++ }
     unlock()
  od;
  finished++
}

init { atomic { read_switch(); run Thread(0); run Thread(1) } }

ltl all_finish { []<> (finished == THREADS) }
