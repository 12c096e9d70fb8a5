package mpi;

import java.lang.reflect.Array;
import java.util.Arrays;

/** Checks and sums over array arguments. */
final class Arguments {
  private Arguments() {}

  static MPIException isNull(String function, String parameter) {
    return MPIException.of(MPI.ERR_ARG, function, parameter + " is null");
  }

  static int length(String function, String parameter, Object array) throws MPIException {
    if (array == null) {
      throw isNull(function, parameter);
    }
    return Array.getLength(array);
  }

  /** An array of which nothing is read may be null. */
  static void requireLength(String function, String parameter, Object array, long needed)
      throws MPIException {
    if (needed < 0) {
      throw MPIException.of(
          MPI.ERR_ARG, function, parameter + " would need " + needed + " elements");
    }
    if (needed > 0 && length(function, parameter, array) < needed) {
      throw MPIException.of(MPI.ERR_ARG, function,
          parameter + " has " + Array.getLength(array) + " elements, but " + needed
              + " are needed");
    }
  }

  static long sum(int[] values, int count) {
    return count == 0 ? 0 : Arrays.stream(values, 0, count).asLongStream().sum();
  }

  static int last(int[] values, int count) {
    return count == 0 ? 0 : values[count - 1];
  }

  static long[] widen(int[] values) {
    return values == null ? null : Arrays.stream(values).asLongStream().toArray();
  }

  /** For the calls whose signatures allow no checked exception. */
  static IllegalStateException unchecked(MPIException cause) {
    return new IllegalStateException(cause.getMessage(), cause);
  }
}
