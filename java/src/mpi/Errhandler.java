package mpi;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongBinaryOperator;

/** What happens when the library finds an error: see {@link MPI#ERRORS_RETURN}. */
public final class Errhandler extends Handle implements Freeable {
  /** The library does not tell when a handler's last user is gone, so these stay. */
  private static final Map<Long, Function<Long>> FUNCTIONS = new ConcurrentHashMap<>();

  /**
   * Runs on the thread of the failing call, which then throws {@link MPIException}.
   *
   * @param <T> the class of the object that the error is reported to
   */
  public interface Function<T> {
    /**
     * Handles an error. What it throws is printed.
     *
     * @param owner the object, or another that stands for the same
     * @param errorCode the error
     * @throws MPIException if a call of its own fails
     */
    void call(T owner, int errorCode) throws MPIException;
  }

  /** The order is that of the entry points in callbacks.cpp. */
  enum Kind {
    COMM(Native::MPI_Comm_create_errhandler, Native::MPI_Comm_get_errhandler),
    WIN(Native::MPI_Win_create_errhandler, Native::MPI_Win_get_errhandler),
    FILE(Native::MPI_File_create_errhandler, Native::MPI_File_get_errhandler),
    SESSION(Native::MPI_Session_create_errhandler, Native::MPI_Session_get_errhandler);

    private final LongBinaryOperator create;
    private final LongBinaryOperator get;

    Kind(LongBinaryOperator create, LongBinaryOperator get) {
      this.create = create;
      this.get = get;
    }
  }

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

  /** Objects that have the handler keep it. The constants stay as they are. */
  @Override
  public void free() throws MPIException {
    long handle = Handle.of("MPI_Errhandler_free", "errhandler", this);
    if (of(handle) == this) {
      return;
    }
    try (Call call = Call.begin("MPI_Errhandler_free")) {
      // A Java function is found by its handle, which therefore must not change.
      call.finish(
          FUNCTIONS.containsKey(handle) ? 0 : Native.MPI_Errhandler_free(call.holding(handle)), 0);
      update(Abi.MPI_ERRHANDLER_NULL);
    }
  }

  /** The function gets the handle of the error's object. */
  static Errhandler create(Kind kind, Function<Long> function) throws MPIException {
    try (Call call = Call.begin("createErrhandler")) {
      long handle = call.slot();
      call.finish((int) kind.create.applyAsLong(Native.errorEntry(kind.ordinal()), handle), 0);
      FUNCTIONS.put(call.longAt(handle), function);
      return new Errhandler(call.longAt(handle));
    }
  }

  static void apply(int kind, long owner, int code) throws MPIException {
    try (Call call = Call.begin("getErrhandler")) {
      long handle = call.slot();
      call.finish((int) Kind.values()[kind].get.applyAsLong(owner, handle), 0);
      FUNCTIONS.get(call.longAt(handle)).call(owner, code);
    }
  }

  // The generator adds its members here.
}
