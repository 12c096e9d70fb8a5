package mpi;

/** A message that a probe has matched, so that no other receive can take it. */
public final class Message extends Handle {
  /** Makes a null message, for a probe to fill. */
  public Message() {
    super(Abi.MPI_MESSAGE_NULL, Abi.MPI_MESSAGE_NULL, MPI.ERR_ARG);
  }

  /** {@return whether it came from a probe of {@link MPI#PROC_NULL}} */
  public boolean isNoProc() {
    return value() == Abi.MPI_MESSAGE_NO_PROC;
  }

  // The generator adds its members here.
}
