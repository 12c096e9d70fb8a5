package mpi;

/** The handles of an array of requests, in native memory for one call. */
final class RequestArray {
  private final Call call;
  private final Request[] requests;
  private final long[] values;

  final int count;
  final long handles;

  RequestArray(Call call, Request[] given) throws MPIException {
    this.call = call;
    Library.requireRunning(call.function());
    count = Arguments.length(call.function(), "requests", given);
    requests = given.clone();
    values = new long[count];
    for (int i = 0; i < count; i++) {
      if (requests[i] == null) {
        throw Arguments.isNull(call.function(), "request " + i);
      }
      values[i] = requests[i].value();
      if (!requests[i].isNull()) {
        requests[i].listedAt = i;
      }
    }
    for (int i = 0; i < count; i++) {
      if (!requests[i].isNull() && requests[i].listedAt != i) {
        throw MPIException.of(MPI.ERR_REQUEST, call.function(),
            "requests " + i + " and " + requests[i].listedAt + " are the same object");
      }
    }
    handles = call.arrays.longs("requests", values, count);
  }

  long statuses() {
    return call.zeroedInts((long) count * Status.BYTES / Integer.BYTES);
  }

  /** Lets go of what the completed requests held, and then throws the first error. */
  void finish(int code) throws MPIException {
    Element.LONG.store(values, 0, count, handles);
    MPIException failure = null;
    for (int i = 0; i < count; i++) {
      try {
        requests[i].settle(values[i]);
      } catch (MPIException thrown) {
        failure = failure == null ? thrown : failure;
      }
    }
    call.finish(code);
    if (failure != null) {
      throw failure;
    }
  }

  /** Reads statuses. With no {@code indices}, there is one for each request. */
  Status[] statusesAt(long address, int[] indices) {
    Status[] statuses = new Status[indices == null ? count : indices.length];
    int[] fields = Call.intsAt(address, statuses.length * (Status.BYTES / Integer.BYTES));
    for (int i = 0; i < statuses.length; i++) {
      statuses[i] = new Status(fields, i, indices == null ? i : indices[i]);
    }
    return statuses;
  }
}
