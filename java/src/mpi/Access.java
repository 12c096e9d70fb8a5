package mpi;

/** What a call does with a buffer. */
enum Access {
  READ,
  /** It may write any part. */
  UPDATE,
  /** It writes as many bytes as its status says. */
  RECEIVE
}
