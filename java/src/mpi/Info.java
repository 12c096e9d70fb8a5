package mpi;

/** Hints, as keys and values. */
public final class Info extends Handle implements Freeable, Cloneable {
  /**
   * Makes an empty set of hints.
   *
   * @throws MPIException if the call returns an error
   */
  public Info() throws MPIException {
    this(create());
  }

  Info(long handle) {
    super(handle, Abi.MPI_INFO_NULL, MPI.ERR_INFO);
    allowNull();
  }

  /**
   * Looks a key up.
   *
   * @param key the key
   * @return its value, or null if it has none
   * @throws MPIException if the key is unfit, or the call returns an error
   */
  public String get(String key) throws MPIException {
    return lookUp(key, MPI.MAX_INFO_VAL);
  }

  /** Is {@link #dup} without the checked exception. */
  @Override
  public Info clone() {
    try {
      return dup();
    } catch (MPIException failure) {
      throw Arguments.unchecked(failure);
    }
  }

  // The generator adds its members here.
}
