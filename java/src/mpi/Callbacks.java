package mpi;

/** Where the library calls Java. No exception may cross it. */
final class Callbacks {
  private static final int REDUCTION = 0;
  private static final int ERROR = 1;

  private Callbacks() {}

  /** Called from callbacks.cpp. Returns an error code. */
  private static int run(int family, int entry, long first, long second, int number) {
    try {
      if (family == REDUCTION) {
        Reduction.apply(entry, first, second, number);
      } else if (family == ERROR) {
        Errhandler.apply(entry, first, second, number);
      } else {
        Grequest.apply(entry, first, second);
      }
      return MPI.SUCCESS;
    } catch (Throwable thrown) {
      thrown.printStackTrace();
      return thrown instanceof MPIException failure ? failure.getErrorCode() : MPI.ERR_OTHER;
    }
  }
}
