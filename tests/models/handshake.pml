/* rma/sync/active.cpp: post, start, complete and wait. One target exposes itself to two origins,
 * epoch after epoch. In each an origin does nothing, or puts by either route, or makes a large get, which
 * the target reads from its window as the reply leaves. The counters wrap on the way. */
#include "switches.inc"

#define TRANSFER_AWAITS_POST 1  /* fails: assertion */
#define COMPLETE_AWAITS_POST 2  /* fails: assertion */
#define COMPLETE_FOLLOWS_LINK 3 /* fails: assertion */
#define COMPLETE_AWAITS_READS 4 /* fails: assertion */
#define WRAPPING_COMPARISON 5   /* fails: cycle */

#define EPOCHS 2
#define FIRST_COUNT 254

mtype = { put, get, complete };
chan link[2] = [4] of { mtype, byte };
byte posts[2] = FIRST_COUNT, completions = FIRST_COUNT - 1;
byte unacknowledged[2];
/* The epoch of a get whose reply has not left. */
byte reading[2];
bool is_fetching[2];
/* Zero between exposures. */
byte exposed;
byte finished;

#define has_reached(counter, goal) \
  ((HAS(WRAPPING_COMPARISON) && ((counter - goal) & 128) == 0) || \
   (!HAS(WRAPPING_COMPARISON) && counter >= goal))
#define plus(counter, amount) ((counter + amount) & 255)

inline send(verb) { d_step { unacknowledged[me]++; link[me] ! verb, epoch } }

proctype Origin(byte me) {
  byte epoch, starts = FIRST_COUNT;
  do
  :: d_step { epoch < EPOCHS -> epoch++; starts = plus(starts, 1) }
     if
     :: true
     :: has_reached(posts[me], starts) || !HAS(TRANSFER_AWAITS_POST) ->
        if
        :: unacknowledged[me] == 0 -> assert(exposed == epoch)
        :: send(put)
        :: atomic { is_fetching[me] = true; send(get) }
        fi
     fi;
     has_reached(posts[me], starts) || !HAS(COMPLETE_AWAITS_POST);
     if
     :: (unacknowledged[me] == 0 && !is_fetching[me]) || !HAS(COMPLETE_FOLLOWS_LINK) ->
        completions = plus(completions, 1)
     :: !is_fetching[me] || !HAS(COMPLETE_AWAITS_READS) -> send(complete)
     fi;
     !is_fetching[me]
  :: else -> break
  od;
  finished++
}

proctype Server(byte me) {
  byte epoch;
  do
  :: d_step { link[me] ? put, epoch -> assert(exposed == epoch); epoch = 0; unacknowledged[me]-- }
  :: d_step { link[me] ? get, reading[me] }
  :: d_step { link[me] ? complete, _ -> completions = plus(completions, 1); unacknowledged[me]-- }
  :: d_step {
       reading[me] != 0 ->
       assert(exposed == reading[me]);
       reading[me] = 0;
       is_fetching[me] = false;
       unacknowledged[me]--
     }
  od
}

proctype Target() {
  byte epoch, expected = FIRST_COUNT - 1;
  do
  :: d_step { epoch < EPOCHS -> epoch++; exposed = epoch; expected = plus(expected, 2) }
     posts[0] = plus(posts[0], 1);
     posts[1] = plus(posts[1], 1);
     d_step { has_reached(completions, expected) -> exposed = 0 }
  :: else -> break
  od;
  finished++
}

init {
  atomic { read_switch(); run Target(); run Origin(0); run Origin(1); run Server(0); run Server(1) }
}

ltl all_finish { []<> (finished == 3) }
