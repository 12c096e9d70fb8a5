package mpi;

/** What happens when the library finds an error: see {@link MPI#ERRORS_RETURN}. */
public final class Errhandler extends Handle {
  Errhandler(long handle) {
    super(handle, Abi.MPI_ERRHANDLER_NULL, MPI.ERR_ERRHANDLER);
  }

  /** Gives the constants themselves, so that they can be compared. */
  static Errhandler of(long handle) {
    Errhandler[] predefined = {MPI.ERRORS_ARE_FATAL, MPI.ERRORS_ABORT, MPI.ERRORS_RETURN};
    for (Errhandler known : predefined) {
      if (known.value() == handle) {
        return known;
      }
    }
    return new Errhandler(handle);
  }
}
