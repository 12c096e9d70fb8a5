/* Doorbell, Ring::claim, Mailbox::summon, SharedChannel::chase and transport/progress.cpp. An
 * origin sends a request and waits for the answer. The target waits for that request. If it is
 * urgent, the target may instead compute for ever, at once or after some other wait.
 * The timer that reports a long wait is left out, since it must not be what ends one. */
#include "switches.inc"

#define CHECK_BEFORE_SLEEP 1 /* fails: cycle */
#define NAP_ON_CLAIMS 2      /* fails: cycle */
#define SUMMONS 3            /* fails: cycle */
#define NAP_WHILE_WATCHING 4 /* fails: cycle */

#define ORIGIN 0
#define TARGET 1
/* The first two doorbells are those of the ranks' waiters. */
#define PROGRESS_THREAD 2

/* `has_rung` stands for a count of rings that differs from the sleeper's ticket. */
bool has_sleeper[3], has_rung[3];
bool is_claimed[2], is_stamped[2], is_received[2], is_attended[2], is_locked[2];
bool is_urgent;
byte finished;

inline prepare(bell) { has_sleeper[bell] = true; has_rung[bell] = false }

inline ring(bell) {
  if
  :: has_sleeper[bell] -> has_rung[bell] = true
  :: else
  fi
}

/* The stamp is a plain release store, so the look at the doorbell may come before it is seen. */
inline send(peer) {
  is_claimed[peer] = true;
  if
  :: is_stamped[peer] = true; ring(peer)
  :: ring(peer); is_stamped[peer] = true
  fi
}

inline lock() { d_step { !is_locked[me] -> is_locked[me] = true } }

/* Needs the lock, and releases it. */
inline serve() {
  if
  :: is_stamped[me] ->
     is_received[me] = true;
     if
     :: me == TARGET -> send(ORIGIN)
     :: else
     fi;
     d_step { is_claimed[me] = false; is_stamped[me] = false }
     is_locked[me] = false;
     ring(me)
  :: else -> is_locked[me] = false
  fi
}

inline try_serve() {
  if
  :: d_step { is_stamped[me] && !is_locked[me] -> is_locked[me] = true } serve()
  :: else
  fi
}

inline summon() {
  if
  :: has_sleeper[TARGET] -> ring(TARGET)
  :: else ->
     if
     :: !is_attended[TARGET] && HAS(SUMMONS) -> ring(PROGRESS_THREAD)
     :: else
     fi
  fi
}

inline chase() {
  lock();
  if
  :: me == ORIGIN && is_urgent && is_claimed[TARGET] ->
     summon();
     may_only_nap = HAS(NAP_WHILE_WATCHING)
  :: else
  fi;
  may_only_nap = may_only_nap || (is_claimed[me] && HAS(NAP_ON_CLAIMS));
  is_locked[me] = false
}

inline wait_until_received() {
  is_attended[me] = true;
  do
  :: is_received[me] -> break
  :: else ->
     try_serve();
     prepare(me);
     chase();
     if
     :: HAS(CHECK_BEFORE_SLEEP) && (is_received[me] || is_stamped[me])
     :: else -> has_rung[me] || may_only_nap
     fi;
     d_step { has_sleeper[me] = false; may_only_nap = false }
  od;
  is_attended[me] = false
}

proctype Origin(byte me) {
  bool may_only_nap;
  send(TARGET);
  wait_until_received();
  finished++
}

proctype Target(byte me) {
  bool may_only_nap;
  if
  :: wait_until_received()
  :: is_urgent -> is_attended[me] = true; try_serve(); is_attended[me] = false
  :: is_urgent
  fi;
  finished++
}

proctype ProgressThread(byte me) {
  do
  :: prepare(PROGRESS_THREAD);
     lock();
     serve();
     if
     :: !is_attended[me] && is_stamped[me]
     :: else -> has_rung[PROGRESS_THREAD]
     fi;
     has_sleeper[PROGRESS_THREAD] = false
  od
}

init {
  atomic {
    read_switch();
    if :: is_urgent = true :: is_urgent = false fi;
    run Origin(ORIGIN); run Target(TARGET); run ProgressThread(TARGET)
  }
}

ltl both_finish { []<> (finished == 2) }
