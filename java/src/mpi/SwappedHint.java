package mpi;

/**
 * Transom tells every rank of a window whether any gave this hint. That takes no collective call
 * of Java's own, which ranks in another language would not join.
 */
final class SwappedHint {
  private static final String KEY = "transom_other_byte_order";

  private SwappedHint() {}

  /** Returns a copy. */
  static Info addedTo(Info info) throws MPIException {
    Handle.of("MPI_Win_create", "info", info);
    Info hints = info.isNull() ? new Info() : info.dup();
    hints.set(KEY, "true");
    return hints;
  }

  static boolean isOn(Win win) throws MPIException {
    Info hints = win.getInfo();
    boolean isSet = "true".equals(hints.get(KEY));
    hints.free();
    return isSet;
  }
}
