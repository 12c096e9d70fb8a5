package mpi;

/** A persistent request. It holds its buffer until it is freed. */
public final class Prequest extends Request {
  Prequest(long handle) {
    super(handle);
  }

  /**
   * Begins the operation once more.
   *
   * @throws MPIException if the request was freed, or the call returns an error
   */
  public void start() throws MPIException {
    Library.requireRunning("MPI_Start");
    try (Call call = Call.begin("MPI_Start")) {
      call.finish(Native.MPI_Start(call.holding(Handle.of("MPI_Start", "request", this))));
    }
  }

  /**
   * Begins several operations once more.
   *
   * @param requests the requests
   * @throws MPIException if one was freed, or the call returns an error
   */
  public static void startAll(Prequest[] requests) throws MPIException {
    try (Call call = Call.begin("MPI_Startall")) {
      RequestArray array = new RequestArray(call, requests);
      for (Prequest request : requests) {
        Handle.of("MPI_Startall", "a request", request);
      }
      array.finish(Native.MPI_Startall(array.count, array.handles));
    }
  }
}
