package mpi;

import java.nio.ByteBuffer;

/** A group of ranks, and a space in which they exchange messages. */
public class Comm extends Attributed implements Freeable, Cloneable {
  /** For {@link Intracomm#splitType}: the ranks that can share memory. */
  public static final int TYPE_SHARED = MPI.COMM_TYPE_SHARED;

  private Request duplication;

  Comm(long handle) {
    super(handle, Abi.MPI_COMM_NULL, MPI.ERR_COMM);
  }

  /** For an error handler, which gets only the handle. */
  static Comm of(long handle) throws MPIException {
    return new Comm(handle).isInter() ? new Intercomm(handle) : new Intracomm(handle);
  }

  /** {@return the request of the {@link #iDup} that made this communicator, or null} */
  public Request getRequest() {
    return duplication;
  }

  /**
   * Appends items to a packed message.
   *
   * @param inbuf an array or a buffer that holds the data
   * @param incount a number of items
   * @param datatype the type of an item
   * @param outbuf the message
   * @param position where to put the items
   * @return the position after them
   * @throws MPIException if they do not fit, or the call returns an error
   */
  public int pack(Object inbuf, int incount, Datatype datatype, byte[] outbuf, int position)
      throws MPIException {
    int room = room("MPI_Pack", outbuf, position, incount, datatype);
    Object part = part("MPI_Pack", outbuf, position, room);
    return position + packAt(inbuf, incount, datatype, part, room);
  }

  /**
   * Takes items from a packed message.
   *
   * @param inbuf the message
   * @param position where the items are
   * @param outbuf an array or a buffer that receives data
   * @param outcount a number of items
   * @param datatype the type of an item
   * @return the position after them
   * @throws MPIException if the message is too short, or the call returns an error
   */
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
    newcomm.duplication = request;
  }

  // The generator adds its members here.
}
