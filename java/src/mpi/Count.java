package mpi;

/** A count that may not fit an {@code int}. */
@SuppressWarnings("rawtypes") // Open MPI's class is a raw Comparable, and programs may rely on it.
public final class Count implements Comparable {
  /** Its value. */
  @Getter private long count;

  /**
   * Makes a count.
   *
   * @param count its value
   */
  public Count(long count) {
    this.count = count;
  }

  /**
   * Changes its value.
   *
   * @param count the new value
   */
  public void setCount(long count) {
    this.count = count;
  }

  static long of(String function, Count count) throws MPIException {
    if (count == null) {
      throw Arguments.isNull(function, "count");
    }
    return count.count;
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof Count that && that.count == count;
  }

  @Override
  public int hashCode() {
    return Long.hashCode(count);
  }

  @Override
  public int compareTo(Object other) {
    return Long.compare(count, ((Count) other).count);
  }
}
