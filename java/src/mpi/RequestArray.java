package mpi;

/** The handles of an array of requests, in native memory for one call. */
final class RequestArray {
  private final Call call;
  private final Request[] requests;
  private final long[] values;

  final long handles;

  RequestArray(Call call, Request[] given, boolean refusesFreed) throws MPIException {
    this.call = call;
    requests = given.clone();
    values = new long[requests.length];
    for (int i = 0; i < values.length; i++) {
      if (requests[i] == null) {
        throw Arguments.isNull(call.function(), "request " + i);
      }
      if (refusesFreed) {
        Handle.of(call.function(), "a request", requests[i]);
      }
      values[i] = requests[i].value();
      requests[i].listedAt = i;
    }
    for (int i = 0; i < values.length; i++) {
      if (!requests[i].isNull() && requests[i].listedAt != i) {
        throw MPIException.of(MPI.ERR_REQUEST, call.function(),
            "requests " + i + " and " + requests[i].listedAt + " are the same object");
      }
    }
    handles = call.arrays.longs("requests", values, values.length);
  }

  /** Lets go of what the completed requests held, and then throws the first error. */
  void finish(int code, long status) throws MPIException {
    Element.LONG.store(values, 0, values.length, handles);
    MPIException failure = null;
    for (int i = 0; i < values.length; i++) {
      try {
        requests[i].settle(values[i]);
      } catch (MPIException thrown) {
        failure = failure == null ? thrown : failure;
      }
    }
    call.finish(code, status);
    if (failure != null) {
      throw failure;
    }
  }
}
