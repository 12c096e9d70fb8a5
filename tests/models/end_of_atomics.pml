/* RdmaRoute::keeps_atomics and KeyService::end_adapter_atomics. Two origins accumulate at a target,
 * and either may come to a long vector. The adapter and the processor must never both be at work. */
#include "switches.inc"

#define REVOKE_KEYS 1         /* fails: assertion */
#define POSTPONE_ANSWERS 2    /* fails: assertion */
#define FLUSH_BEFORE_RETURN 3 /* fails: assertion */

mtype = { any_key, end_atomics, key_for_atomics, key_without_atomics, revoke };

chan questions[2] = [1] of { mtype };
chan answers[2] = [3] of { mtype };
byte in_adapter[2], done;
bool is_asking[2], has_key[2], knows_of_end[2], must_return[2];
bool is_holder[2], is_revoked[2], have_atomics_ended;

proctype Origin(byte me) {
  byte accumulates;
  bool is_long;
  do
  :: accumulates == 2 -> break
  :: accumulates < 2 ->
     if :: is_long = true :: is_long = false fi;
     do
     :: atomic { knows_of_end[me] -> assert(in_adapter[0] + in_adapter[1] == 0); break }
     :: atomic { !knows_of_end[me] && !is_long && has_key[me] -> in_adapter[me]++; break }
     :: atomic {
          !knows_of_end[me] && (is_long || !has_key[me]) && !is_asking[me] ->
          is_asking[me] = true;
          questions[me] ! (is_long -> end_atomics : any_key)
        }
     od;
     accumulates++
  od;
  done++
}

inline revoke_key_of(origin) {
  if
  :: is_holder[origin] && !have_atomics_ended && HAS(REVOKE_KEYS) ->
     is_revoked[origin] = true;
     answers[origin] ! revoke
  :: else
  fi
}

/* The origin's callbacks, the adapter, and the target's service of this origin. */
proctype Network(byte me) {
  bool is_answer_due;
  do
  :: atomic { in_adapter[me] > 0 -> in_adapter[me]-- }
  :: atomic { questions[me] ? any_key -> is_answer_due = true }
  :: atomic {
       questions[me] ? end_atomics ->
       revoke_key_of(0);
       revoke_key_of(1);
       have_atomics_ended = true;
       is_answer_due = true
     }
  :: atomic {
       is_answer_due && (!(is_revoked[0] || is_revoked[1]) || !HAS(POSTPONE_ANSWERS)) ->
       is_answer_due = false;
       is_holder[me] = true;
       answers[me] ! (have_atomics_ended -> key_without_atomics : key_for_atomics)
     }
  :: atomic { answers[me] ? key_for_atomics -> has_key[me] = true; is_asking[me] = false }
  :: atomic { answers[me] ? key_without_atomics -> knows_of_end[me] = true; is_asking[me] = false }
  :: atomic { answers[me] ? revoke -> has_key[me] = false; must_return[me] = true }
  :: atomic {
       must_return[me] && (in_adapter[me] == 0 || !HAS(FLUSH_BEFORE_RETURN)) ->
       must_return[me] = false;
       is_revoked[me] = false
     }
  od
}

init {
  atomic { read_switch(); run Origin(0); run Origin(1); run Network(0); run Network(1) }
}

ltl all_end { []<> (done == 2) }
