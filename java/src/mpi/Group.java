package mpi;

/** An ordered set of processes. */
public final class Group extends Handle implements Freeable {
  Group(long handle) {
    super(handle, Abi.MPI_GROUP_NULL, MPI.ERR_GROUP);
  }

  // The generator adds its members here.
}
