package mpi;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The layout of an item. As in Open MPI, the getters count elements of the primitive type that it
 * was built from, which is {@code byte} for structs and pairs, while the factories take bytes
 * wherever C does.
 */
public final class Datatype extends Attributed implements Freeable, Cloneable {
  private static final Map<Long, Datatype> PREDEFINED = new ConcurrentHashMap<>();

  /** The ABI keeps the smaller handles for predefined objects. */
  private static final long FIRST_DERIVED = 4096;

  /** Past any buffer, yet small enough to add to. */
  private static final long HUGE = 1L << 62;

  final Element element;

  /** False if every value is a single byte. */
  final boolean hasByteOrder;

  // In bytes. They are kept in Java, so that checking a buffer calls nothing.
  final long size;
  final long extent;
  final long trueLb;
  final long trueExtent;
  private final long firstEnd;
  private final long stride;

  private Datatype(long handle, Element element, boolean hasByteOrder, long... measures) {
    super(handle, Abi.MPI_DATATYPE_NULL, MPI.ERR_TYPE);
    this.element = element;
    this.hasByteOrder = hasByteOrder;
    size = measures[0];
    extent = measures[1];
    trueLb = measures[2];
    trueExtent = measures[3];
    boolean goesForward = (trueLb | trueExtent | extent) >>> Integer.SIZE - 1 == 0;
    firstEnd = goesForward ? trueLb + trueExtent : HUGE;
    stride = goesForward ? extent : 0;
  }

  static Datatype primitive(long handle, Element value) {
    return predefined(handle, value, value.bytes, value.bytes, 0, value.bytes);
  }

  static Datatype complex(long handle, Element part) {
    return predefined(handle, part, 2 * part.bytes, 2 * part.bytes, 0, 2 * part.bytes);
  }

  /** A C struct of a value and an {@code int}. */
  static Datatype pair(long handle, Element value) {
    int index = Math.max(value.bytes, Integer.BYTES);
    return predefined(
        handle, Element.BYTE, value.bytes + Integer.BYTES, 2 * index, 0, index + Integer.BYTES);
  }

  private static Datatype predefined(long handle, Element element, long... measures) {
    return PREDEFINED.computeIfAbsent(
        handle, key -> new Datatype(handle, element, measures[0] > 1, measures));
  }

  /** A type that a call gave. It has the base element of {@code model}, which may be null. */
  static Datatype of(long handle, Datatype model) throws MPIException {
    if (PREDEFINED.containsKey(handle)) {
      return PREDEFINED.get(handle);
    }
    try (Call call = Call.begin("MPI_Type_get_extent")) {
      long measures = call.memory(4 * Long.BYTES);
      Native.measure(handle, measures);
      return new Datatype(handle, model == null ? Element.BYTE : model.element,
          model == null || model.hasByteOrder, Call.longsAt(measures, 4));
    }
  }

  static Datatype[] of(long[] handles, Datatype model) throws MPIException {
    Datatype[] types = new Datatype[handles.length];
    for (int i = 0; i < types.length; i++) {
      types[i] = of(handles[i], model);
    }
    return types;
  }

  /** Enough bytes for 1 to {@code Integer.MAX_VALUE} items, and too many if the type is unusual. */
  long bytesFor(long count) {
    return (count - 1) * stride + firstEnd;
  }

  /** Whether it is predefined, has no gaps, and covers whole elements of so many bytes. */
  boolean isWhole(int elementBytes) {
    return size == extent && size % elementBytes == 0 && value() < FIRST_DERIVED;
  }

  int inElements(String function, long bytes) throws MPIException {
    long elements = bytes / element.bytes;
    if (elements != (int) elements) {
      throw MPIException.of(MPI.ERR_VALUE_TOO_LARGE, function, elements + " does not fit an int");
    }
    return (int) elements;
  }

  @After("Type_dup")
  private void inherit(Datatype newtype) {
    copyAttributesTo(newtype);
  }

  /** @return the position after the items */
  @Binds("Pack_external")
  public int packExternal(String datarep, Object inbuf, int incount, byte[] outbuf, int position)
      throws MPIException {
    long bytes = packExternalSize(datarep, incount);
    Object part = Comm.part("MPI_Pack_external", outbuf, position, bytes);
    return position + (int) packExternalAt(datarep, inbuf, incount, part, bytes);
  }

  /** @return the position after the items */
  @Binds("Unpack_external")
  public int unpackExternal(String datarep, byte[] inbuf, int position, Object outbuf, int outcount)
      throws MPIException {
    long bytes = packExternalSize(datarep, outcount);
    Object part = Comm.part("MPI_Unpack_external", inbuf, position, bytes);
    return position + (int) unpackExternalAt(datarep, part, bytes, outbuf, outcount);
  }

  // The generator adds its members here.
}
