/* RdmaRoute::issue, MessagedRoute::unlock and KeyService. Two origins each lock a target, put twice
 * by RDMA or by message, and unlock. The adapter's path and the messages' overtake each other at
 * will. Meanwhile the target takes its key back, and drops the registration. */
#include "switches.inc"

#define WAIT_FOR_GRANT 1      /* fails: assertion */
#define FLUSH_BEFORE_UNLOCK 2 /* fails: assertion */
#define FLUSH_BEFORE_RETURN 3 /* fails: assertion */
#define AWAIT_RETURNED_KEYS 4 /* fails: assertion */

#define NOBODY 2

mtype = { lock, put, unlock };

chan messages[2] = [4] of { mtype };
byte holder = NOBODY, rdma_in_flight[2], done;
bool is_granted[2], has_key[2] = true, is_revoked, is_returned[2], is_registered = true;

proctype Origin(byte me) {
  byte puts;
  messages[me] ! lock;
  do
  :: atomic { puts < 2 -> messages[me] ! put; puts++ }
  :: atomic {
       puts < 2 && has_key[me] && (is_granted[me] || !HAS(WAIT_FOR_GRANT)) ->
       rdma_in_flight[me]++;
       puts++
     }
  :: puts == 2 -> break
  od;
  rdma_in_flight[me] == 0 || !HAS(FLUSH_BEFORE_UNLOCK);
  messages[me] ! unlock
}

/* All that happens without the origin's program: its callbacks, the adapter and the server. */
proctype Network(byte me) {
  do
  :: atomic { rdma_in_flight[me] > 0 -> assert(holder == me && is_registered); rdma_in_flight[me]-- }
  :: atomic { holder == NOBODY && messages[me] ? [lock] -> messages[me] ? _; holder = me }
  :: atomic { holder == me && !is_granted[me] -> is_granted[me] = true }
  :: atomic { messages[me] ? put -> assert(holder == me) }
  :: atomic { messages[me] ? unlock -> holder = NOBODY; done++ }
  :: atomic { is_revoked && has_key[me] -> has_key[me] = false }
  :: atomic {
       !has_key[me] && !is_returned[me] && (rdma_in_flight[me] == 0 || !HAS(FLUSH_BEFORE_RETURN)) ->
       is_returned[me] = true
     }
  od
}

proctype Target() {
  is_revoked = true;
  (is_returned[0] && is_returned[1]) || !HAS(AWAIT_RETURNED_KEYS);
  is_registered = false
}

init {
  atomic { read_switch(); run Origin(0); run Origin(1); run Network(0); run Network(1); run Target() }
}

ltl all_end { []<> (done == 2 && !is_registered) }
