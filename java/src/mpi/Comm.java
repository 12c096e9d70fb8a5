package mpi;

import java.nio.Buffer;

/** A group of ranks, and a space in which they exchange messages. */
public class Comm extends Attributed implements Freeable, Cloneable {
  /** For {@link Intracomm#splitType}: the ranks that can share memory. */
  public static final int TYPE_SHARED = MPI.COMM_TYPE_SHARED;

  private Request duplication;

  /** What buffer checks need to know. It never changes, so it is asked for once. */
  private record Shape(int rank, int peers, boolean isInter) {}

  private Shape shape;

  Comm(long handle) {
    super(handle, Abi.MPI_COMM_NULL, MPI.ERR_COMM);
  }

  /** Is {@link #dup} without the checked exception. */
  @Override
  public Comm clone() {
    try {
      return dup();
    } catch (MPIException failure) {
      throw Arguments.unchecked(failure);
    }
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
    try (Call call = Call.begin("MPI_Pack")) {
      long comm = live("MPI_Pack");
      long items =
          call.buffer("inbuf", inbuf, Access.READ, Span.of("MPI_Pack", "inbuf", incount, datatype));
      long type = Handle.of("MPI_Pack", "datatype", datatype);
      int room = packedBytes("MPI_Pack", outbuf, position, incount, datatype);
      long packed = call.memory(room);
      long used = call.slot();
      call.finish(Native.MPI_Pack(items, incount, type, packed, room, used, comm));
      Element.BYTE.store(outbuf, position, call.intAt(used), packed);
      return position + call.intAt(used);
    }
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
    try (Call call = Call.begin("MPI_Unpack")) {
      long comm = live("MPI_Unpack");
      long items = call.buffer(
          "outbuf", outbuf, Access.UPDATE, Span.of("MPI_Unpack", "outbuf", outcount, datatype));
      long type = Handle.of("MPI_Unpack", "datatype", datatype);
      int room = packedBytes("MPI_Unpack", inbuf, position, outcount, datatype);
      long packed = call.memory(room);
      long used = call.slot();
      Element.BYTE.load(inbuf, position, room, packed);
      call.finish(Native.MPI_Unpack(packed, room, used, items, outcount, type, comm));
      return position + call.intAt(used);
    }
  }

  /** How much of a message to copy: all of it each time would make packing quadratic. */
  private int packedBytes(String function, byte[] message, int position, int count, Datatype type)
      throws MPIException {
    int length = Arguments.length(function, "the packed array", message);
    long bytes = TypeLayout.times(count, type.layout.size());
    if (position < 0 || position + bytes > length) {
      throw MPIException.of(position < 0 ? MPI.ERR_ARG : MPI.ERR_TRUNCATE, function,
          bytes + " bytes at position " + position + " do not fit an array of " + length);
    }
    return Math.min(length - position, packSize(count, type));
  }

  /**
   * Makes a key for the attributes of communicators.
   *
   * @return the key
   * @throws MPIException if the call returns an error
   */
  public static int createKeyval() throws MPIException {
    return AttributeCalls.COMM.createKey();
  }

  /**
   * Frees a key.
   *
   * @param keyval the key
   * @throws MPIException if the call returns an error
   */
  public static void freeKeyval(int keyval) throws MPIException {
    AttributeCalls.COMM.freeKey(keyval);
  }

  @Override
  final AttributeCalls attributeCalls() {
    return AttributeCalls.COMM;
  }

  final <T extends Comm> T inherit(T duplicate, Request request) {
    copyAttributesTo(duplicate);
    ((Comm) duplicate).duplication = request;
    return duplicate;
  }

  private Shape shape() throws MPIException {
    Shape known = shape;
    if (known == null) {
      known = new Shape(getRank(), isInter() ? remoteSize() : getSize(), isInter());
      shape = known;
    }
    return known;
  }

  /** How many ranks a collective exchanges blocks with. */
  private int peers() throws MPIException {
    return shape().peers();
  }

  private boolean isRoot(int root) throws MPIException {
    return root == (shape().isInter() ? MPI.ROOT : shape().rank());
  }

  private int peersAt(int root) throws MPIException {
    return isRoot(root) ? peers() : 0;
  }

  /** Between two groups, the root's own group contributes no block. */
  private static int awayFromRootGroup(int root) {
    return root == MPI.ROOT || root == MPI.PROC_NULL ? 0 : 1;
  }

  private Object inPlaceAt(int root, Object data) throws MPIException {
    return isRoot(root) ? Buffers.IN_PLACE : data;
  }

  private Buffer inPlaceAt(int root, Buffer data) throws MPIException {
    return isRoot(root) ? Buffers.IN_PLACE : data;
  }

  private long total(int[] counts) throws MPIException {
    Arguments.requireLength("MPI_Reduce_scatter", "recvcounts", counts, getSize());
    return Arguments.sum(counts, getSize());
  }

  final int inDegree() throws MPIException {
    return degree(0);
  }

  final int outDegree() throws MPIException {
    return degree(1);
  }

  /** Without a topology there are no neighbours, and the library reports the error. */
  private int degree(int direction) throws MPIException {
    int topology = getTopology();
    if (topology == MPI.CART) {
      return 2 * dimensions();
    }
    if (topology == MPI.GRAPH) {
      return graphDegree(getRank());
    }
    return topology == MPI.DIST_GRAPH ? distGraphDegrees()[direction] : 0;
  }

  // The generator adds its members here.
}
