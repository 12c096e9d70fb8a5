/* Passive::lock_all on one host, against a writer that keeps taking both locks in the other order.
 * Each lock is a queue whose first member holds it. */
#include "switches.inc"

#define LETTING_GO 1       /* fails: cycle */
#define GROWING_PATIENCE 2 /* fails: cycle */

/* After so many turns, the patience outlasts any epoch that can end at all. */
#define IMPATIENT_TURNS 2
#define READER 0
#define WRITER 1

chan queue[2] = [2] of { byte };
bool has_all;

proctype Reader() {
  byte first, turns;
  queue[first] ! READER;
  queue[first] ? [READER];
  do
  :: queue[1 - first] ! READER;
     if
     :: queue[1 - first] ? [READER] -> break
     :: HAS(LETTING_GO) && (turns < IMPATIENT_TURNS || !HAS(GROWING_PATIENCE) || timeout) ->
        atomic { queue[first] ? _; first = 1 - first; turns = (turns < IMPATIENT_TURNS -> turns + 1 : turns) }
        queue[first] ? [READER]
     fi
  od;
  has_all = true
}

/* It takes two locks once, and then single ones for ever. */
proctype Writer() {
  byte target;
  queue[1] ! WRITER;
  queue[1] ? [WRITER];
  queue[0] ! WRITER;
  queue[0] ? WRITER;
  queue[1] ? WRITER;
  do
  :: queue[target] ! WRITER;
     atomic { queue[target] ? WRITER; target = 1 - target }
  od
}

init { atomic { read_switch(); run Reader(); run Writer() } }

ltl lock_all_returns { []<> has_all }
