/* Each model numbers its protections from 1, and the environment variable REMOVE takes one away.
 * It is read when the verifier runs, so that one compilation serves all. */
byte removed;

#define HAS(protection) (removed != protection)

inline read_switch() {
  c_code { now.removed = getenv("REMOVE") ? atoi(getenv("REMOVE")) : 0; }
}
