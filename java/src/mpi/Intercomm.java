package mpi;

import java.nio.channels.SocketChannel;

/** A communicator between two groups of ranks. */
public final class Intercomm extends Comm {
  Intercomm(long handle) {
    super(handle);
  }

  /**
   * Makes an intercommunicator with the process at the other end of a socket, which calls this too.
   *
   * @param channel a connected socket in blocking mode, with no data waiting
   * @return the communicator
   * @throws MPIException if the socket is unfit, or the call gives an error
   */
  public static Intercomm join(SocketChannel channel) throws MPIException {
    boolean isFit = channel != null && channel.isConnected() && channel.isBlocking();
    int descriptor = isFit ? Native.descriptorOf(channel) : -1;
    if (descriptor < 0) {
      throw MPIException.of(
          MPI.ERR_ARG, "MPI_Comm_join", "the channel is not a connected socket in blocking mode");
    }
    Intercomm joined = join(descriptor);
    java.lang.ref.Reference.reachabilityFence(channel);
    return joined;
  }

  /** Only the root's array goes to the library, since only there is its needed length known. */
  @After("Comm_spawn*")
  static void reportStarted(Intercomm intercomm, int[] errcodes, boolean isRoot)
      throws MPIException {
    if (!isRoot && errcodes != null && !intercomm.isNull()) {
      int started = Math.min(errcodes.length, intercomm.getRemoteSize());
      java.util.Arrays.fill(errcodes, 0, started, MPI.SUCCESS);
    }
  }

  // The generator adds its members here.
}
