package mpi;

/** A non-blocking operation. Its buffers stay alive until it completes, whatever becomes of it. */
public class Request extends Handle implements Freeable {
  /** Its place among the pending requests. */
  int place;

  /** Its place in the last array that named it, which reveals a request that is there twice. */
  int listedAt;

  /** Null unless it is among the pending requests. */
  Held held;

  Request(long handle) {
    super(handle, Abi.MPI_REQUEST_NULL, MPI.ERR_REQUEST);
  }

  /** Does nothing to a request that has completed. An active operation goes on. */
  @Override
  public void free() throws MPIException {
    if (held != null) {
      Library.requireRunning("MPI_Request_free");
      Request heir = new Request(value());
      heir.hold(letGo());
      update(Abi.MPI_REQUEST_NULL);
      if (!heir.freeIfComplete()) {
        PendingRequests.abandon(heir);
      }
    } else if (!isNull()) {
      freeHandle();
    }
  }

  @Binds("Wait")
  public void waitFor() throws MPIException {
    if (value() == Library.COMPLETED) {
      update(Abi.MPI_REQUEST_NULL);
    } else {
      await();
    }
  }

  final void hold(Held inUse) {
    held = inUse;
    PendingRequests.add(this);
  }

  private Held letGo() {
    Held released = held;
    held = null;
    PendingRequests.remove(this);
    return released;
  }

  /** Takes the handle that a call left, and lets go of everything once that is null. */
  final void settle(long handle) throws MPIException {
    update(handle);
    if (held != null && isNull()) {
      letGo().finish();
    } else if (held != null && held.reduction != null && this instanceof Prequest) {
      held.reduction.rethrow(1);
    }
  }

  /** A program may read the results once it has seen that the operation is complete. */
  @After("Request_get_status")
  final void deliverCopies() throws MPIException {
    if (held != null && !held.staged.isEmpty()) {
      held.finish();
    }
  }

  @After("Request_get_status_*")
  static void deliverAllCopies(Request[] requests) throws MPIException {
    for (Request request : requests) {
      if (request.held != null && !request.held.staged.isEmpty()) {
        request.getStatus();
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

  // The generator adds its members here.
}
