package mpi;

import java.nio.Buffer;
import java.nio.ByteBuffer;

/** Checks that a direct buffer can take a transfer, and gives its address. Allocates nothing. */
final class Buffers {
  /** Stands for {@code MPI_IN_PLACE}. */
  static final Buffer IN_PLACE = ByteBuffer.allocate(0);

  private Buffers() {}

  static long bytesIn(Buffer buffer) {
    return (long) buffer.capacity() * Element.bytesIn(buffer);
  }

  /** For {@code count} items. If there are none, the buffer may be null. */
  static long direct(String function, String parameter, Buffer buffer, boolean isWritten, int count,
      Datatype type) throws MPIException {
    if (count == 0) {
      return 0;
    }
    if (count < 0 || type == null || type.isNull()) {
      Span.requireItems(function, parameter, count, type);
    }
    TypeLayout layout = type.layout;
    return layout.unit() != 0
        ? direct(function, parameter, buffer, isWritten, 0, count * layout.unit())
        : direct(function, parameter, buffer, isWritten, layout.low(count), layout.high(count));
  }

  /** For the bytes from {@code low} up to {@code high}. */
  static long direct(String function, String parameter, Buffer buffer, boolean isWritten, long low,
      long high) throws MPIException {
    if (low == high) {
      return 0;
    }
    long address = whole(function, parameter, buffer, isWritten);
    if (high > bytesIn(buffer) || (low < 0 && low < -BufferPool.bytesBefore(address))) {
      throw overrun(function, parameter, low, high, bytesIn(buffer));
    }
    return address;
  }

  /** For a call that needs the address itself, even of an empty buffer. */
  static long whole(String function, String parameter, Buffer buffer, boolean isWritten)
      throws MPIException {
    if (!isFit(buffer, isWritten)) {
      throw refusal(function, parameter, buffer);
    }
    return Addresses.of(buffer);
  }

  private static boolean isFit(Buffer buffer, boolean isWritten) {
    return buffer != null && buffer.isDirect() && !(isWritten && buffer.isReadOnly());
  }

  private static MPIException refusal(String function, String parameter, Buffer buffer) {
    if (buffer == null) {
      return unfit(function, parameter, "is null");
    }
    if (buffer.isDirect()) {
      return readOnly(function, parameter);
    }
    return unfit(function, parameter,
        "is on the heap, where the collector may move it: use MPI.newIntBuffer or its kin");
  }

  /** For a call that computes with the values. The address is 0 if it does not use the buffer. */
  static void requireOrder(String function, String parameter, Object data, long address,
      Datatype type) throws MPIException {
    if (address != 0 && data != IN_PLACE && data instanceof Buffer buffer
        && Element.isSwapped(buffer) && type.hasByteOrder) {
      throw swapped(function, parameter);
    }
  }

  static MPIException swapped(String function, String parameter) {
    return unfit(function, parameter,
        "is not in the machine's byte order, in which MPI computes: use MPI.newByteBuffer or its"
            + " kin, or call order(ByteOrder.nativeOrder()) before filling or viewing it");
  }

  static MPIException readOnly(String function, String parameter) {
    return unfit(function, parameter, "is read-only, but the call writes to it");
  }

  static MPIException overrun(String function, String parameter, long low, long high, long bytes) {
    return unfit(function, parameter,
        "holds " + bytes + " bytes, but the transfer spans bytes " + low + " to " + high);
  }

  static MPIException unfit(String function, String parameter, String problem) {
    return MPIException.of(MPI.ERR_BUFFER, function, parameter + " " + problem);
  }
}
