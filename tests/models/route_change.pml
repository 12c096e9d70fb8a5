/* An origin's choice of route, memory::ReadSection, memory::Export and memory::vacate(). An origin
 * makes numbered accumulates to a page that the target may adopt after any message. Meanwhile one of
 * the target's threads stores beside the window, and another forks, which takes the page back. */
#include "switches.inc"

#define SETTLE_BEFORE_MAPPING 1 /* fails: assertion */
#define STOP_THREADS 2          /* fails: assertion */
#define VERSION_CHECK 3         /* fails: assertion */
#define WAIT_FOR_SECTIONS 4     /* fails: assertion */
#define MEMBARRIER 5            /* fails: assertion */

#define ACCUMULATES 4
#define PRIVATE 0
#define SHARED 1

typedef Page { byte window; bool neighbour }
Page pages[2];
bit backing = PRIVATE;
bool are_stopped, is_mappable;
byte version = 1;
bool is_ledger_locked, is_origin_locked;

chan link = [ACCUMULATES] of { byte };
byte unacknowledged;
/* What other threads see of the origin's section, and whether its start is in the store buffer. */
bool is_in_section, is_entry_buffered;
byte finished;

inline lock(mutex) { d_step { !mutex -> mutex = true } }
inline publish(mappable) { d_step { is_mappable = mappable; version++ } }

inline accumulate(page) {
  d_step { assert(pages[page].window == number - 1); pages[page].window = number }
}

inline swap_to(page) {
  are_stopped = HAS(STOP_THREADS);
  d_step {
    pages[page].window = pages[backing].window;
    pages[page].neighbour = pages[backing].neighbour
  }
  backing = page;
  are_stopped = false
}

inline drain_store_buffer() {
  d_step { is_in_section = is_in_section || is_entry_buffered; is_entry_buffered = false }
}

/* Ends the section, too. */
inline try_route() {
  if
  :: route != 0 && (route == version || !HAS(VERSION_CHECK)) -> accumulate(SHARED); number++
  :: else -> route = 0
  fi;
  d_step { is_in_section = false; is_entry_buffered = false }
}

proctype Origin() {
  /* The version of the route in use, or zero for no_route. */
  byte route, found, number = 1;
  do
  :: number > ACCUMULATES -> break
  :: number <= ACCUMULATES && route != 0 -> is_entry_buffered = true; try_route()
  :: number <= ACCUMULATES && route == 0 ->
     lock(is_origin_locked);
     found = (is_mappable -> version : 0);
     if
     :: found == 0 -> d_step { unacknowledged++; link ! number; number++ } is_origin_locked = false
     :: found != 0 && (unacknowledged == 0 || !HAS(SETTLE_BEFORE_MAPPING)) ->
        /* Releasing the lock makes the section's start visible. */
        d_step { route = found; found = 0; is_in_section = true; is_origin_locked = false }
        try_route()
     :: else -> d_step { found = 0; is_origin_locked = false } unacknowledged == 0
     fi
  od;
  unacknowledged == 0 -> finished++
}

proctype Server() {
  byte number;
  do
  :: d_step { len(link) != 0 -> link ? number }
     d_step { !are_stopped -> accumulate(backing) }
     d_step { unacknowledged--; number = 0 }
     if
     :: atomic { backing == PRIVATE && !is_ledger_locked -> is_ledger_locked = true }
        swap_to(SHARED); publish(true); is_ledger_locked = false
     :: true
     fi
  od
}

proctype StoringThread() {
  d_step { !are_stopped -> pages[backing].neighbour = true; finished++ }
}

proctype ForkingThread() {
  lock(is_ledger_locked);
  if
  :: backing == SHARED ->
     publish(false);
     if
     :: HAS(MEMBARRIER) -> drain_store_buffer()
     :: else
     fi;
     !is_in_section || !HAS(WAIT_FOR_SECTIONS);
     swap_to(PRIVATE)
  :: else
  fi;
  assert(backing == PRIVATE);
  d_step { is_ledger_locked = false; finished++ }
}

init {
  atomic {
    read_switch();
    run Origin();
    run Server(); run StoringThread(); run ForkingThread()
  }
  finished == 3 -> assert(pages[backing].window == ACCUMULATES && pages[backing].neighbour)
}

ltl all_finish { []<> (finished == 3) }
