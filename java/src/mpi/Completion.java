package mpi;

import java.util.Arrays;

/** Waiting for and testing several requests. A test returns null where nothing was ready. */
final class Completion {
  static final Status UNWANTED_STATUS = new Status();

  private Completion() {}

  static Status any(Request[] requests, boolean waits) throws MPIException {
    try (Call call = Call.begin(waits ? "MPI_Waitany" : "MPI_Testany")) {
      RequestArray array = new RequestArray(call, requests);
      long index = call.slot();
      long flag = call.slot();
      long status = call.statusSlot();
      array.finish(waits ? Native.MPI_Waitany(array.count, array.handles, index, status)
                         : Native.MPI_Testany(array.count, array.handles, index, flag, status));
      boolean isReady = waits || call.booleanAt(flag);
      return isReady ? array.statusesAt(status, new int[] {call.intAt(index)})[0] : null;
    }
  }

  static Status[] all(Request[] requests, boolean waits, boolean wantsStatuses)
      throws MPIException {
    try (Call call = Call.begin(waits ? "MPI_Waitall" : "MPI_Testall")) {
      RequestArray array = new RequestArray(call, requests);
      long flag = call.slot();
      long statuses = wantsStatuses ? array.statuses() : 0;
      array.finish(waits ? Native.MPI_Waitall(array.count, array.handles, statuses)
                         : Native.MPI_Testall(array.count, array.handles, flag, statuses));
      if (!waits && !call.booleanAt(flag)) {
        return null;
      }
      return wantsStatuses ? array.statusesAt(statuses, null) : new Status[0];
    }
  }

  /** Returns null if no request is active. */
  static Status[] some(Request[] requests, boolean waits) throws MPIException {
    try (Call call = Call.begin(waits ? "MPI_Waitsome" : "MPI_Testsome")) {
      RequestArray array = new RequestArray(call, requests);
      long done = call.slot();
      long indices = call.zeroedInts(array.count);
      long statuses = array.statuses();
      array.finish(waits
              ? Native.MPI_Waitsome(array.count, array.handles, done, indices, statuses)
              : Native.MPI_Testsome(array.count, array.handles, done, indices, statuses));
      int count = call.intAt(done);
      return count == MPI.UNDEFINED ? null
                                    : array.statusesAt(statuses, Call.intsAt(indices, count));
    }
  }

  static int[] indices(Status[] statuses) {
    return statuses == null ? null : Arrays.stream(statuses).mapToInt(Status::getIndex).toArray();
  }
}
