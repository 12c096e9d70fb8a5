package mpi;

/** An error from MPI, or an argument that the binding refused before it reached MPI. */
public final class MPIException extends Exception {
  private static final long serialVersionUID = 1;

  /** The code that the call returned, which may say more than its class. */
  @Getter private final int errorCode;

  /** The class of the error: one of the constants from {@link MPI#ERR_BUFFER} on. */
  @Getter private final int errorClass;

  /**
   * Makes an exception of the class {@link MPI#ERR_OTHER}.
   *
   * @param message what went wrong
   */
  public MPIException(String message) {
    this(MPI.ERR_OTHER, MPI.ERR_OTHER, message);
  }

  /**
   * Makes an exception of the class {@link MPI#ERR_OTHER}.
   *
   * @param cause what went wrong
   */
  public MPIException(Throwable cause) {
    this(String.valueOf(cause));
    initCause(cause);
  }

  private MPIException(int errorCode, int errorClass, String message) {
    super(message);
    this.errorCode = errorCode;
    this.errorClass = errorClass;
  }

  static MPIException of(int errorClass, String function, String cause) {
    return new MPIException(errorClass, errorClass, function + ": " + cause);
  }

  static void check(String function, int code) throws MPIException {
    if (code != MPI.SUCCESS) {
      throw fromCode(function, code);
    }
  }

  private static MPIException fromCode(String function, int code) throws MPIException {
    if (code == MPI.UNDEFINED) {
      return of(MPI.ERR_UNSUPPORTED_OPERATION, function, "the MPI library in use is not Transom");
    }
    String message = MPI.getErrorString(code);
    return new MPIException(code, MPI.getErrorClass(code),
        message.contains(function) ? message : function + ": " + message);
  }
}
