package mpi;

/** A non-blocking operation. Its buffers stay alive until it completes, whatever becomes of it. */
public class Request extends Handle implements Freeable {
  /**
   * Transom's handle for every operation that was complete when its call returned. The ABI reserves
   * the number, so no other library returns it.
   */
  static final long COMPLETED = 0x19f;

  /** Its place among the pending requests. */
  int place;

  /** Its place in the last array that named it, which reveals a request that is there twice. */
  int listedAt;

  /** Null unless it is among the pending requests. */
  private Object[] buffers;

  private Reduction reduction;

  Request(long handle) {
    super(handle, Abi.MPI_REQUEST_NULL, MPI.ERR_REQUEST);
  }

  /** Does nothing to a request that has completed. An active operation goes on. */
  @Override
  public void free() throws MPIException {
    if (isNull()) {
      return;
    }
    Library.requireRunning("MPI_Request_free");
    if (buffers == null) {
      freeHandle();
      return;
    }
    Request heir = new Request(value());
    heir.hold(buffers, reduction);
    reduction = null;
    settle(Abi.MPI_REQUEST_NULL);
    if (!heir.freeIfComplete()) {
      PendingRequests.abandon(heir);
    }
  }

  /**
   * Asks that the operation be withdrawn. It must still be completed.
   *
   * @throws MPIException if the operation failed
   */
  public void cancel() throws MPIException {
    Library.requireRunning("MPI_Cancel");
    try (Call call = Call.begin("MPI_Cancel")) {
      call.finish(Native.MPI_Cancel(call.holding(Handle.of("MPI_Cancel", "request", this))));
    }
  }

  /**
   * Waits until the operation completes.
   *
   * @throws MPIException if the operation failed
   */
  public void waitFor() throws MPIException {
    complete(true, false);
  }

  /**
   * Waits until the operation completes.
   *
   * @return its status
   * @throws MPIException if the operation failed
   */
  public Status waitStatus() throws MPIException {
    return complete(true, true);
  }

  /**
   * Completes the operation if it is ready.
   *
   * @return whether it was
   * @throws MPIException if the operation failed
   */
  public boolean test() throws MPIException {
    return complete(false, false) != null;
  }

  /**
   * Completes the operation if it is ready.
   *
   * @return its status, or null if it was not
   * @throws MPIException if the operation failed
   */
  public Status testStatus() throws MPIException {
    return complete(false, true);
  }

  /**
   * Looks at the operation, and leaves the request as it is.
   *
   * @return its status, or null if it is not ready
   * @throws MPIException if the operation failed
   */
  public Status getStatus() throws MPIException {
    Library.requireRunning("MPI_Request_get_status");
    try (Call call = Call.begin("MPI_Request_get_status")) {
      long flag = call.slot();
      long status = call.statusSlot();
      call.finish(Native.MPI_Request_get_status(value(), flag, status));
      return call.booleanAt(flag) ? call.statusAt(status) : null;
    }
  }

  /**
   * Waits until one operation completes.
   *
   * @param requests the requests, of which some may be null handles
   * @return its index, or {@link MPI#UNDEFINED} if none is active
   * @throws MPIException if an operation failed
   */
  public static int waitAny(Request[] requests) throws MPIException {
    return Completion.any(requests, true).getIndex();
  }

  /**
   * Waits until one operation completes.
   *
   * @param requests the requests, of which some may be null handles
   * @return its status, which has its index
   * @throws MPIException if an operation failed
   */
  public static Status waitAnyStatus(Request[] requests) throws MPIException {
    return Completion.any(requests, true);
  }

  /**
   * Completes one operation if any is ready.
   *
   * @param requests the requests, of which some may be null handles
   * @return its index, or {@link MPI#UNDEFINED}
   * @throws MPIException if an operation failed
   */
  public static int testAny(Request[] requests) throws MPIException {
    Status status = Completion.any(requests, false);
    return status == null ? MPI.UNDEFINED : status.getIndex();
  }

  /**
   * Completes one operation if any is ready.
   *
   * @param requests the requests, of which some may be null handles
   * @return its status, which has its index, or null if some are active and none is ready
   * @throws MPIException if an operation failed
   */
  public static Status testAnyStatus(Request[] requests) throws MPIException {
    return Completion.any(requests, false);
  }

  /**
   * Waits until all the operations complete.
   *
   * @param requests the requests, of which some may be null handles
   * @throws MPIException if an operation failed
   */
  public static void waitAll(Request[] requests) throws MPIException {
    Completion.all(requests, true, false);
  }

  /**
   * Waits until all the operations complete.
   *
   * @param requests the requests, of which some may be null handles
   * @return their statuses
   * @throws MPIException if an operation failed
   */
  public static Status[] waitAllStatus(Request[] requests) throws MPIException {
    return Completion.all(requests, true, true);
  }

  /**
   * Completes the operations if all are ready.
   *
   * @param requests the requests, of which some may be null handles
   * @return whether they were
   * @throws MPIException if an operation failed
   */
  public static boolean testAll(Request[] requests) throws MPIException {
    return Completion.all(requests, false, false) != null;
  }

  /**
   * Completes the operations if all are ready.
   *
   * @param requests the requests, of which some may be null handles
   * @return their statuses, or null if they were not
   * @throws MPIException if an operation failed
   */
  public static Status[] testAllStatus(Request[] requests) throws MPIException {
    return Completion.all(requests, false, true);
  }

  /**
   * Waits until at least one operation completes.
   *
   * @param requests the requests, of which some may be null handles
   * @return the indices of those that did, or null if none is active
   * @throws MPIException if an operation failed
   */
  public static int[] waitSome(Request[] requests) throws MPIException {
    return Completion.indices(Completion.some(requests, true));
  }

  /**
   * Waits until at least one operation completes.
   *
   * @param requests the requests, of which some may be null handles
   * @return the statuses of those that did, or null if none is active
   * @throws MPIException if an operation failed
   */
  public static Status[] waitSomeStatus(Request[] requests) throws MPIException {
    return Completion.some(requests, true);
  }

  /**
   * Completes the operations that are ready.
   *
   * @param requests the requests, of which some may be null handles
   * @return their indices, or null if none is active
   * @throws MPIException if an operation failed
   */
  public static int[] testSome(Request[] requests) throws MPIException {
    return Completion.indices(Completion.some(requests, false));
  }

  /**
   * Completes the operations that are ready.
   *
   * @param requests the requests, of which some may be null handles
   * @return their statuses, or null if none is active
   * @throws MPIException if an operation failed
   */
  public static Status[] testSomeStatus(Request[] requests) throws MPIException {
    return Completion.some(requests, false);
  }

  /** Returns null if the operation is not ready. */
  private Status complete(boolean waits, boolean wantsStatus) throws MPIException {
    String function = waits ? "MPI_Wait" : "MPI_Test";
    Library.requireRunning(function);
    if (value() == COMPLETED && !wantsStatus) {
      settle(Abi.MPI_REQUEST_NULL);
      return Completion.UNWANTED_STATUS;
    }
    try (Call call = Call.begin(function)) {
      long handle = call.holding(value());
      long flag = call.slot();
      long status = wantsStatus ? call.statusSlot() : 0;
      int code = waits ? Native.MPI_Wait(handle, status) : Native.MPI_Test(handle, flag, status);
      settle(call.longAt(handle));
      call.finish(code);
      if (!waits && !call.booleanAt(flag)) {
        return null;
      }
      return wantsStatus ? call.statusAt(status) : Completion.UNWANTED_STATUS;
    }
  }

  final void hold(Object[] inUse, Reduction userReduction) {
    reduction = userReduction;
    if (inUse.length > 0 || reduction != null) {
      buffers = inUse;
      PendingRequests.add(this);
    }
  }

  /** Takes the handle that a call left, and lets go of everything once that is null. */
  final void settle(long handle) throws MPIException {
    update(handle);
    if (isNull() && buffers != null) {
      buffers = null;
      PendingRequests.remove(this);
      Reduction finished = reduction;
      reduction = null;
      if (finished != null) {
        finished.end();
      }
    }
  }

  /** Nobody awaits a freed request, so its errors go no further than the error handler. */
  final boolean freeIfComplete() throws MPIException {
    try {
      if (!test()) {
        return false;
      }
    } catch (MPIException unawaited) {
      // A failed operation is complete.
    }
    if (!isNull()) {
      freeHandle();
      settle(Abi.MPI_REQUEST_NULL);
    }
    return true;
  }

  final void freeHandle() throws MPIException {
    try (Call call = Call.begin("MPI_Request_free")) {
      call.finish(Native.MPI_Request_free(call.holding(value())));
      update(Abi.MPI_REQUEST_NULL);
    }
  }
}
