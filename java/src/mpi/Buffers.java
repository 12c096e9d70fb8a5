package mpi;

import java.nio.Buffer;
import java.nio.ByteBuffer;

/** Checks that a program's data can take a transfer, and gives its address. */
final class Buffers {
  /** Stands for {@code MPI_IN_PLACE}. */
  static final Buffer IN_PLACE = ByteBuffer.allocate(0);

  // Facts about a transfer. The description's rules give the first three: see spans.hpp.
  static final int MATTERS = 1;
  static final int DENSE = 2;
  static final int WRITTEN = 4;
  static final int MAY_COPY = 8;
  static final int COMPUTES = 16;

  /** The call writes as many bytes as its status says. */
  static final int RECEIVES = 32;

  private Buffers() {}

  static long bytesIn(Object data) {
    return data instanceof Buffer buffer ? (long) buffer.capacity() * Element.bytesIn(buffer)
                                         : Segments.bytesIn(data);
  }

  /** What the rules need to know of a buffer's address. */
  static long marker(Object data) {
    return data == IN_PLACE ? Abi.MPI_IN_PLACE : 0;
  }

  /**
   * The address of native memory that plainly holds the items, and otherwise -1, which leaves the
   * verdict to {@link #address}. It calls nothing and allocates nothing.
   */
  static long fitting(Object data, long count, Datatype type, boolean isWritten, boolean computes) {
    if (count == 0 && data != IN_PLACE) {
      return 0;
    }
    if (count <= 0 || count > Integer.MAX_VALUE || type == null || type.isNull()) {
      return -1;
    }
    long bytes = type.bytesFor(count);
    if (!(data instanceof Buffer buffer)) {
      return Segments.fitting(data, bytes, isWritten);
    }
    boolean fits = buffer.isDirect() && !(isWritten && buffer.isReadOnly())
        && bytes <= bytesIn(buffer) && !(computes && isSwapped(buffer, type));
    return fits ? Addresses.of(buffer) : -1;
  }

  /** For the span that a rule has just left in the call. Heap data is copied. */
  static long address(Call call, String parameter, Object data, long count, Datatype type,
      int facts) throws MPIException {
    String function = call.function();
    long low = call.longAt(call.bounds);
    long high = call.longAt(call.bounds + Long.BYTES);
    if (data == IN_PLACE) {
      return Abi.MPI_IN_PLACE;
    }
    if ((facts & MATTERS) == 0) {
      return data == null ? 0 : call.slot();
    }
    requireItems(function, parameter, count, type);
    if (low == high) {
      return 0;
    }
    Region region = Region.of(function, parameter, data, (facts & WRITTEN) != 0, high);
    if ((facts & MAY_COPY) == 0) {
      region.requireNative(function, parameter);
    }
    region.requireInside(function, parameter, low, high);
    if ((facts & COMPUTES) != 0 && data instanceof Buffer buffer && isSwapped(buffer, type)) {
      throw swapped(function, parameter);
    }
    return region.array() == null ? call.keeping(data, region.start())
                                  : new StagedArray(call, region, low, high, type, facts).address;
  }

  static void requireItems(String function, String buffer, long count, Datatype type)
      throws MPIException {
    if (count < 0) {
      throw MPIException.of(MPI.ERR_COUNT, function, "the count for " + buffer + " is " + count);
    }
    if (count > 0 && (type == null || type.isNull())) {
      throw MPIException.of(
          MPI.ERR_TYPE, function, "the datatype for " + buffer + " is null or was freed");
    }
  }

  private static boolean isSwapped(Buffer buffer, Datatype type) {
    return Element.isSwapped(buffer) && type.hasByteOrder;
  }

  static MPIException swapped(String function, String parameter) {
    return unfit(function, parameter,
        "is not in the machine's byte order, in which MPI computes: use MPI.newByteBuffer or its"
            + " kin, or call order(ByteOrder.nativeOrder()) before filling or viewing it");
  }

  static MPIException unfit(String function, String parameter, String problem) {
    return MPIException.of(MPI.ERR_BUFFER, function, parameter + " " + problem);
  }
}
