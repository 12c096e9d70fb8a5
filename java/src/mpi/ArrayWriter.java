package mpi;

import java.util.stream.IntStream;

/** Checks the length of an array argument, and copies it to native memory. */
final class ArrayWriter {
  /** Stands for {@code MPI_UNWEIGHTED}. */
  static final int[] UNWEIGHTED = {};

  private final Call call;

  ArrayWriter(Call call) {
    this.call = call;
  }

  long ints(String parameter, int[] values, long count) throws MPIException {
    return copy(parameter, Element.INT, values, count);
  }

  long longs(String parameter, long[] values, long count) throws MPIException {
    return copy(parameter, Element.LONG, values, count);
  }

  long weights(String parameter, int[] values, long count) throws MPIException {
    if (values == UNWEIGHTED) {
      return Abi.MPI_UNWEIGHTED;
    }
    return count == 0 ? Abi.MPI_WEIGHTS_EMPTY : ints(parameter, values, count);
  }

  long booleans(String parameter, boolean[] values, int count) throws MPIException {
    Arguments.requireLength(call.function(), parameter, values, count);
    return ints(parameter, IntStream.range(0, count).map(i -> values[i] ? 1 : 0).toArray(), count);
  }

  long ranges(String parameter, int[][] values, int count) throws MPIException {
    int[] flat = new int[3 * count];
    for (int i = 0; i < count; i++) {
      Arguments.requireLength(call.function(), "an element of " + parameter, values[i], 3);
      System.arraycopy(values[i], 0, flat, 3 * i, 3);
    }
    return ints(parameter, flat, flat.length);
  }

  long handles(String parameter, Handle[] values, int count) throws MPIException {
    Arguments.requireLength(call.function(), parameter, values, count);
    String element = "an element of " + parameter;
    long[] handles = new long[count];
    for (int i = 0; i < count; i++) {
      handles[i] = Handle.of(call.function(), element, values[i]);
    }
    return longs(parameter, handles, count);
  }

  /** A list that ends in a null pointer. Null is an empty one. */
  long strings(String parameter, String[] values, int least) throws MPIException {
    Arguments.requireLength(call.function(), parameter, values, least);
    long[] addresses = new long[values == null ? 1 : values.length + 1];
    for (int i = 0; i < addresses.length - 1; i++) {
      addresses[i] = call.string("an element of " + parameter, values[i]);
    }
    return longs(parameter, addresses, addresses.length);
  }

  long strings(String parameter, String[][] lists, int count) throws MPIException {
    Arguments.requireLength(call.function(), parameter, lists, lists == null ? 0 : count);
    long[] addresses = new long[count];
    for (int i = 0; i < count; i++) {
      addresses[i] = strings(parameter, lists == null ? null : lists[i], 0);
    }
    return longs(parameter, addresses, count);
  }

  private long copy(String parameter, Element element, Object values, long count)
      throws MPIException {
    Arguments.requireLength(call.function(), parameter, values, count);
    long address = call.memory(count * element.bytes);
    element.load(values, 0, (int) count, address);
    return address;
  }
}
