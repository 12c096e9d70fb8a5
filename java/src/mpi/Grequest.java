package mpi;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/** A request for work that the program does itself. A subclass may override the three callbacks. */
public class Grequest extends Request {
  private static final Map<Long, Grequest> ACTIVE = new ConcurrentHashMap<>();
  private static final AtomicLong LAST_ID = new AtomicLong();

  /** The handle, which is still needed if the request is freed before it is complete. */
  private final long started;

  /**
   * Starts the request. Calls {@code MPI_Grequest_start}.
   *
   * @throws MPIException if the call gives an error
   */
  @SuppressWarnings("this-escape") // No callback runs before the program has the object.
  public Grequest() throws MPIException {
    super(Abi.MPI_REQUEST_NULL);
    Library.requireRunning("MPI_Grequest_start");
    try (Call call = Call.begin("MPI_Grequest_start")) {
      long id = LAST_ID.incrementAndGet();
      long request = call.slot();
      call.finish(Native.MPI_Grequest_start(Native.requestEntry(0), Native.requestEntry(1),
                      Native.requestEntry(2), id, request),
          0);
      started = call.longAt(request);
      update(started);
      ACTIVE.put(id, this);
    }
  }

  /**
   * Says that the work is done. Any thread may call it.
   *
   * @throws MPIException if the call gives an error
   */
  public final void complete() throws MPIException {
    Library.requireRunning("MPI_Grequest_complete");
    MPIException.check("MPI_Grequest_complete", Native.MPI_Grequest_complete(started));
  }

  /**
   * Fills the status that a wait or a test gives.
   *
   * @param status an empty status
   * @throws MPIException to make that call fail
   */
  protected void onQuery(Status status) throws MPIException {}

  /**
   * Runs when the request is both complete and freed, as by a wait.
   *
   * @throws MPIException to make that call fail
   */
  protected void onFree() throws MPIException {}

  /**
   * Runs in {@link #cancel}.
   *
   * @param isComplete whether {@link #complete} has been called
   * @throws MPIException to make that call fail
   */
  protected void onCancel(boolean isComplete) throws MPIException {}

  /** The order of the callbacks is that of the C function's parameters. */
  static void apply(int callback, long id, long argument) throws MPIException {
    if (callback == 0) {
      Status status = new Status();
      ACTIVE.get(id).onQuery(status);
      Element.INT.load(status.fields, 0, status.fields.length, argument);
    } else if (callback == 1) {
      ACTIVE.remove(id).onFree();
    } else {
      ACTIVE.get(id).onCancel(argument != 0);
    }
  }
}
