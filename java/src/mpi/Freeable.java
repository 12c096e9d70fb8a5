package mpi;

/** An object that holds something of the library's until it is freed. */
public interface Freeable {
  /**
   * Gives it back. The collector never does, since freeing may be collective.
   *
   * @throws MPIException if it was already freed, or the call returns an error
   */
  void free() throws MPIException;
}
