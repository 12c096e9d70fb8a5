package mpi;

import java.lang.reflect.Array;
import java.nio.Buffer;

/** Where a program's data is: at an address, or else so many bytes into a primitive array. */
record Region(Object array, long start, long bytes, boolean isReadOnly) {
  /** Of heap data that hides its array, the bytes in use are copied. */
  static Region of(String function, String parameter, Object data, boolean isWritten, long used)
      throws MPIException {
    Region region;
    if (data instanceof Buffer buffer) {
      if (isWritten && !buffer.isDirect() && !buffer.hasArray() && !buffer.isReadOnly()) {
        throw Buffers.unfit(
            function, parameter, "is a view of a heap ByteBuffer: pass that buffer");
      }
      region = of(buffer, used);
    } else if (Segments.isSegment(data)) {
      region = Segments.regionOf(data, Math.max(0, used));
      if (region == null) {
        throw Buffers.unfit(function, parameter, "is in an arena that is closed to this thread");
      }
    } else if (data != null && Element.ofArray(data) != null) {
      region =
          new Region(data, 0, (long) Array.getLength(data) * Element.ofArray(data).bytes, false);
    } else {
      String kind = data == null ? "null" : "a " + data.getClass().getTypeName();
      throw Buffers.unfit(function, parameter,
          "is " + kind + ", not a buffer, a segment or a flat primitive array");
    }
    if (isWritten && region.isReadOnly) {
      throw Buffers.unfit(function, parameter, "is read-only, but the call writes to it");
    }
    return region;
  }

  /** For memory whose address the library keeps. */
  static Region lent(String function, Object data, boolean isWritten) throws MPIException {
    return of(function, "base", data, isWritten, 0).requireNative(function, "base");
  }

  private static Region of(Buffer buffer, long used) {
    long bytes = Buffers.bytesIn(buffer);
    int unit = Element.bytesIn(buffer);
    if (buffer.isDirect()) {
      return new Region(null, Addresses.of(buffer), bytes, buffer.isReadOnly());
    }
    if (buffer.hasArray()) {
      return new Region(buffer.array(), (long) buffer.arrayOffset() * unit, bytes, false);
    }
    int count = (int) ((Math.max(0, Math.min(used, bytes)) + unit - 1) / unit);
    return new Region(Element.copyOf(buffer, count), 0, bytes, true);
  }

  Region requireNative(String function, String parameter) throws MPIException {
    if (array != null) {
      throw Buffers.unfit(function, parameter,
          "is on the heap, where the collector may move it: use MPI.newIntBuffer or its kin");
    }
    return this;
  }

  /** A datatype with negative displacements may reach back from a slice. */
  void requireInside(String function, String parameter, long low, long high) throws MPIException {
    if (high > bytes
        || (low < 0 && -low > (array == null ? BufferPool.bytesBefore(start) : start))) {
      throw Buffers.unfit(function, parameter, Native.overrunText(low, high, bytes).strip());
    }
  }
}
