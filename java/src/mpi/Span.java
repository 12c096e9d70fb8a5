package mpi;

/**
 * The bytes that a call may touch, from {@code low} up to {@code high}, counted from a buffer's
 * start. It is dense if it has no gaps. {@code unit} is the size of an item if items are primitive
 * values that follow each other, and otherwise 0.
 */
record Span(long low, long high, boolean isDense, long unit) {
  private static final Span EMPTY = new Span(0, 0, true, 0);

  boolean isEmpty() {
    return low == high;
  }

  static Span of(String function, String buffer, long count, Datatype type) throws MPIException {
    if (count == 0) {
      return EMPTY;
    }
    requireItems(function, buffer, count, type);
    TypeLayout layout = type.layout;
    return new Span(layout.low(count), layout.high(count), layout.isDense(), layout.unit());
  }

  /** Blocks of one type, whose displacements count items. */
  static Span of(String function, String buffer, int[] counts, int[] displacements, Datatype type,
      int blocks) throws MPIException {
    requireBlocks(function, buffer, counts, displacements, blocks);
    Span all = EMPTY;
    for (int i = 0; i < blocks; i++) {
      Span block = of(function, buffer, counts[i], type);
      if (!block.isEmpty()) {
        all = all.with(block, TypeLayout.times(displacements[i], type.layout.extent()));
      }
    }
    return all;
  }

  /** Blocks of several types, whose displacements count bytes. */
  static Span of(String function, String buffer, int[] counts, int[] displacements,
      Datatype[] types, int blocks) throws MPIException {
    requireBlocks(function, buffer, counts, displacements, blocks);
    Arguments.requireLength(function, "the array of types for " + buffer, types, blocks);
    Span all = EMPTY;
    for (int i = 0; i < blocks; i++) {
      all = all.with(of(function, buffer, counts[i], types[i]), displacements[i]);
    }
    return all;
  }

  static void requireItems(String function, String buffer, long count, Datatype type)
      throws MPIException {
    if (count < 0) {
      throw MPIException.of(MPI.ERR_COUNT, function, "the count for " + buffer + " is " + count);
    }
    if (type == null || type.isNull()) {
      throw MPIException.of(
          MPI.ERR_TYPE, function, "the datatype for " + buffer + " is null or was freed");
    }
  }

  private static void requireBlocks(String function, String buffer, int[] counts,
      int[] displacements, int blocks) throws MPIException {
    Arguments.requireLength(function, "the array of counts for " + buffer, counts, blocks);
    Arguments.requireLength(
        function, "the array of displacements for " + buffer, displacements, blocks);
  }

  private Span with(Span block, long shift) {
    if (block.isEmpty()) {
      return this;
    }
    long blockLow = block.low + shift;
    long blockHigh = block.high + shift;
    if (isEmpty()) {
      return new Span(blockLow, blockHigh, block.isDense, 0);
    }
    boolean hasNoGap = isDense && block.isDense && blockLow <= high && blockHigh >= low;
    return new Span(Math.min(low, blockLow), Math.max(high, blockHigh), hasNoGap, 0);
  }
}
