package mpi;

import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Keeps a request, and so its buffers, reachable until it completes, even if the program drops it.
 */
final class PendingRequests {
  private static final int FEWEST_TO_POLL = 16;

  private static final List<Request> PENDING = new ArrayList<>();

  /** Requests that were freed while active. Only testing them tells when their buffers are free. */
  private static final Queue<Request> ABANDONED = new ConcurrentLinkedQueue<>();

  private static final AtomicInteger UNTIL_POLL = new AtomicInteger(FEWEST_TO_POLL);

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

  /** Polling when the queue has doubled costs each request a constant amount. */
  static void abandon(Request request) throws MPIException {
    ABANDONED.add(request);
    if (UNTIL_POLL.decrementAndGet() == 0) {
      for (int left = ABANDONED.size(); left > 0; left--) {
        Request old = ABANDONED.remove();
        if (!old.freeIfComplete()) {
          ABANDONED.add(old);
        }
      }
      UNTIL_POLL.set(Math.max(FEWEST_TO_POLL, ABANDONED.size()));
    }
  }

  /** The library completes what it can in MPI_Finalize, so the buffers stay held. */
  @Before("Finalize")
  static void freeAbandoned() throws MPIException {
    for (Request request = ABANDONED.poll(); request != null; request = ABANDONED.poll()) {
      if (!request.freeIfComplete()) {
        request.freeHandle();
      }
    }
  }
}
