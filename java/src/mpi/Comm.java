package mpi;

import java.nio.ByteBuffer;

/** A group of ranks, and a space in which they exchange messages. */
public class Comm extends Attributed implements Freeable, Cloneable {
  /** For {@link Intracomm#splitType}: the ranks that can share memory. */
  public static final int TYPE_SHARED = MPI.COMM_TYPE_SHARED;

  /** The request of the {@link #iDup} that made this communicator, or null. */
  @Getter private Request request;

  Comm(long handle) {
    super(handle, Abi.MPI_COMM_NULL, MPI.ERR_COMM);
  }

  /** For an error handler, which gets only the handle. */
  static Comm of(long handle) throws MPIException {
    return new Comm(handle).isInter() ? new Intercomm(handle) : new Intracomm(handle);
  }

  /** @return the position after the items */
  @Binds("Pack")
  public int pack(Object inbuf, int incount, Datatype datatype, byte[] outbuf, int position)
      throws MPIException {
    int room = room("MPI_Pack", outbuf, position, incount, datatype);
    Object part = part("MPI_Pack", outbuf, position, room);
    return position + packAt(inbuf, incount, datatype, part, room);
  }

  /** @return the position after the items */
  @Binds("Unpack")
  public int unpack(byte[] inbuf, int position, Object outbuf, int outcount, Datatype datatype)
      throws MPIException {
    int room = room("MPI_Unpack", inbuf, position, outcount, datatype);
    Object part = part("MPI_Unpack", inbuf, position, room);
    return position + unpackAt(part, room, outbuf, outcount, datatype);
  }

  /** How much of a message to copy: all of it each time would make packing quadratic. */
  private int room(String function, byte[] message, int position, int count, Datatype type)
      throws MPIException {
    Handle.of(function, "datatype", type);
    Buffers.requireItems(function, "the items", count, type);
    int left = part(function, message, position, (long) ((double) count * type.size)).capacity();
    return Math.min(left, packSize(count, type));
  }

  /** The rest of a packed message, which must have so many bytes. */
  static ByteBuffer part(String function, byte[] message, int position, long bytes)
      throws MPIException {
    int length = Arguments.length(function, "the packed array", message);
    if (position < 0 || bytes > length - position) {
      throw MPIException.of(position < 0 ? MPI.ERR_ARG : MPI.ERR_TRUNCATE, function,
          bytes + " bytes at position " + position + " do not fit an array of " + length);
    }
    return MPI.slice(message, position);
  }

  @After("Comm_idup*")
  static void keepRequest(Comm newcomm, Request request) {
    newcomm.request = request;
  }

  // The generator adds its members here.
}
