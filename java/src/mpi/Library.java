package mpi;

/** The state of the C library. */
final class Library {
  static final boolean IS_TRANSOM = MPI.getLibVersion().startsWith("Transom");

  private static volatile boolean isRunning;

  private Library() {}

  static void requireRunning(String function) throws MPIException {
    if (!isRunning) {
      askIfRunning(function);
    }
  }

  /** C code in this process may have started MPI, so only the library knows. */
  private static void askIfRunning(String function) throws MPIException {
    if (MPI.isFinalized()) {
      throw MPIException.of(MPI.ERR_OTHER, function, "MPI.Finalize has already been called");
    }
    if (!MPI.isInitialized()) {
      throw MPIException.of(MPI.ERR_OTHER, function, "MPI.Init has not been called");
    }
    markStarted();
  }

  static void requireUnstarted(String function) throws MPIException {
    if (MPI.isInitialized()) {
      throw MPIException.of(MPI.ERR_OTHER, function, "MPI has already been initialised");
    }
  }

  static boolean isRunning() {
    return isRunning;
  }

  static void markStarted() {
    isRunning = true;
    BufferPool.shareEarlyBlocks();
  }

  static void markFinalized() {
    isRunning = false;
  }
}
