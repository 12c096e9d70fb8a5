package mpi;

/** The state of the C library. */
final class Library {
  static final boolean IS_TRANSOM = MPI.getLibVersion().startsWith("Transom");

  /**
   * Transom's handle for every operation that was complete when its call returned. The ABI reserves
   * the number, so no other library returns it. A profiler or a checker must see every wait.
   */
  static final long COMPLETED = Native.isIntercepted() ? -1 : 0x19f;

  private static volatile boolean isRunning;
  private static boolean hasWorld;
  private static int sessions;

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
    markStarted(function);
  }

  @Before({"Init", "Init_thread"})
  static void requireUnstarted(String function) throws MPIException {
    if (MPI.isInitialized()) {
      throw MPIException.of(MPI.ERR_OTHER, function, "MPI has already been initialised");
    }
  }

  static boolean isRunning() {
    return isRunning;
  }

  @After({"Init", "Init_thread", "Session_init"})
  static synchronized void markStarted(String function) {
    if (function.equals("MPI_Session_init")) {
      sessions++;
    } else {
      hasWorld = true;
    }
    isRunning = true;
  }

  @After({"Finalize", "Session_finalize"})
  static synchronized void markEnded(String function) {
    if (function.equals("MPI_Finalize")) {
      hasWorld = false;
    } else {
      sessions--;
    }
    isRunning = hasWorld || sessions > 0;
  }
}
