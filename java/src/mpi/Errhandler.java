package mpi;

import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.LongBinaryOperator;

/** What happens when the library finds an error: see {@link MPI#ERRORS_RETURN}. */
public final class Errhandler extends Handle implements Freeable {
  /** By the handler's id. Another MPI library has no ids, so there by handle, and for good. */
  private static final Map<Long, Function<Long>> FUNCTIONS = new ConcurrentHashMap<>();

  /** In the order in which to ask whether they have ended. */
  private static final Queue<Long> IDS = new ConcurrentLinkedQueue<>();

  /** Known once a handler has been made. */
  private static volatile boolean hasIds;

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
      // A handle by which a Java function is found must not change.
      boolean isKey = !hasIds && FUNCTIONS.containsKey(handle);
      call.finish(isKey ? 0 : Native.MPI_Errhandler_free(call.holding(handle)), 0);
      update(Abi.MPI_ERRHANDLER_NULL);
    }
  }

  /** The function gets the handle of the error's object. */
  static Errhandler create(Kind kind, Function<Long> function) throws MPIException {
    try (Call call = Call.begin("createErrhandler")) {
      long handle = call.slot();
      call.finish((int) kind.create.applyAsLong(Native.errorEntry(kind.ordinal()), handle), 0);
      long id = idOf(call, call.longAt(handle));
      FUNCTIONS.put(id == 0 ? call.longAt(handle) : id, function);
      if (id != 0) {
        hasIds = true;
        IDS.add(id);
        // Each new handler looks at two older ones, so that those which have ended cannot pile up.
        forgetIfEnded(call, IDS.poll());
        forgetIfEnded(call, IDS.poll());
      }
      return new Errhandler(call.longAt(handle));
    }
  }

  static void apply(int kind, long owner, long id, int code) throws MPIException {
    FUNCTIONS.get(hasIds ? id : handlerOf(Kind.values()[kind], owner)).call(owner, code);
  }

  private static long handlerOf(Kind kind, long owner) throws MPIException {
    try (Call call = Call.begin("getErrhandler")) {
      long handle = call.slot();
      call.finish((int) kind.get.applyAsLong(owner, handle), 0);
      return call.longAt(handle);
    }
  }

  /** Gives 0 if the library has no ids. */
  private static long idOf(Call call, long handle) throws MPIException {
    long id = call.slot();
    int code = Native.MPIX_Errhandler_get_id(handle, id);
    call.finish(code == MPI.UNDEFINED ? MPI.SUCCESS : code, 0);
    return call.longAt(id);
  }

  private static void forgetIfEnded(Call call, Long id) throws MPIException {
    if (id == null) {
      return;
    }
    long isAlive = call.slot();
    call.finish(Native.MPIX_Errhandler_is_alive(id, isAlive), 0);
    if (call.booleanAt(isAlive)) {
      IDS.add(id);
    } else {
      FUNCTIONS.remove(id);
    }
  }

  // The generator adds its members here.
}
