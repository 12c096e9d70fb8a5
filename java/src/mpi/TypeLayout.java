package mpi;

/**
 * A datatype's measures in bytes, kept in Java so that checking a buffer calls nothing. {@code
 * unit} is the size of a predefined type without padding, and 0 for any other.
 */
record TypeLayout(long size, long lb, long extent, long trueLb, long trueExtent, long unit) {
  /** Past any buffer, yet small enough that a few such values add up without overflow. */
  private static final long HUGE = 1L << 60;

  static TypeLayout primitive(int bytes) {
    return new TypeLayout(bytes, 0, bytes, 0, bytes, bytes);
  }

  /** A C struct of a value and an {@code int}. */
  static TypeLayout pair(int valueBytes) {
    int index = Math.max(valueBytes, Integer.BYTES);
    return new TypeLayout(valueBytes + Integer.BYTES, 0, 2 * index, 0, index + Integer.BYTES, 0);
  }

  static TypeLayout of(long type) throws MPIException {
    try (Call call = Call.begin("MPI_Type_get_extent")) {
      long size = call.slot();
      long lb = call.slot();
      long extent = call.slot();
      long trueLb = call.slot();
      long trueExtent = call.slot();
      call.finish(Native.MPI_Type_size_c(type, size));
      call.finish(Native.MPI_Type_get_extent_c(type, lb, extent));
      call.finish(Native.MPI_Type_get_true_extent_c(type, trueLb, trueExtent));
      return new TypeLayout(call.longAt(size), call.longAt(lb), call.longAt(extent),
          call.longAt(trueLb), call.longAt(trueExtent), 0);
    }
  }

  boolean isDense() {
    return size == extent && size == trueExtent;
  }

  /** The first byte of one or more items. */
  long low(long count) {
    return size == 0 ? 0 : clamp(trueLb) + Math.min(0, times(count - 1, extent));
  }

  /** The byte after one or more items. */
  long high(long count) {
    return size == 0 ? 0
                     : clamp(trueLb) + clamp(trueExtent) + Math.max(0, times(count - 1, extent));
  }

  static long times(long a, long b) {
    long product = a * b;
    if (Math.multiplyHigh(a, b) != product >> 63) {
      return (a < 0) == (b < 0) ? HUGE : -HUGE;
    }
    return clamp(product);
  }

  private static long clamp(long value) {
    return Math.max(-HUGE, Math.min(HUGE, value));
  }
}
