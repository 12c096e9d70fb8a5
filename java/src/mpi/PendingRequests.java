package mpi;

import java.util.ArrayList;
import java.util.List;

/**
 * Keeps a request, and so its buffers, reachable until it completes, even if the program drops it.
 */
final class PendingRequests {
  private static final int FEWEST_TO_POLL = 16;

  private static final List<Request> PENDING = new ArrayList<>();

  /** Requests that were freed while active. Only testing them tells when their buffers are free. */
  private static List<Request> abandoned = new ArrayList<>();

  private static int nextPoll = FEWEST_TO_POLL;

  private PendingRequests() {}

  static synchronized void add(Request request) {
    request.place = PENDING.size();
    PENDING.add(request);
  }

  static synchronized void remove(Request request) {
    Request last = PENDING.remove(PENDING.size() - 1);
    if (last != request) {
      last.place = request.place;
      PENDING.set(last.place, last);
    }
  }

  static void abandon(Request request) throws MPIException {
    if (addAbandoned(request)) {
      for (Request old : takeAbandoned()) {
        if (!old.freeIfComplete()) {
          addAbandoned(old);
        }
      }
      postponePoll();
    }
  }

  /** The library completes what it can in MPI_Finalize, so the buffers stay held. */
  @Before("Finalize")
  static void freeAbandoned() throws MPIException {
    for (Request request : takeAbandoned()) {
      if (!request.freeIfComplete()) {
        request.freeHandle();
      }
    }
  }

  private static synchronized boolean addAbandoned(Request request) {
    abandoned.add(request);
    return abandoned.size() >= nextPoll;
  }

  private static synchronized List<Request> takeAbandoned() {
    List<Request> taken = abandoned;
    abandoned = new ArrayList<>();
    return taken;
  }

  /** Polling when the list has doubled costs each request a constant amount. */
  private static synchronized void postponePoll() {
    nextPoll = Math.max(FEWEST_TO_POLL, 2 * abandoned.size());
  }
}
