package mpi;

import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;

/** A window's operations on copies of heap arrays, which are copied back as they complete. */
final class CopiedOrigins {
  static final int ALL = MPI.UNDEFINED;

  private final Map<Integer, Set<Held>> byTarget = new HashMap<>();
  private volatile boolean isEmpty = true;

  void add(int target, Held operation) throws MPIException {
    if (target == MPI.PROC_NULL) {
      operation.finish();
      return;
    }
    synchronized (this) {
      operation.onFinish = () -> remove(target, operation);
      byTarget.computeIfAbsent(target, first -> new LinkedHashSet<>()).add(operation);
      isEmpty = false;
    }
  }

  /** A flush makes the results valid too, before the request is waited for. */
  void add(int target, Request request) throws MPIException {
    if (request.held != null && !request.held.staged.isEmpty()) {
      add(target, request.held);
    }
  }

  /** The operations that a call which begins now completes, or null. */
  Held[] boundFor(int target) {
    return isEmpty ? null : listed(target);
  }

  private synchronized Held[] listed(int target) {
    return target == ALL ? byTarget.values().stream().flatMap(Set::stream).toArray(Held[] ::new)
                         : byTarget.getOrDefault(target, Set.of()).toArray(new Held[0]);
  }

  private synchronized void remove(int target, Held operation) {
    Set<Held> operations = byTarget.get(target);
    if (operations != null && operations.remove(operation) && operations.isEmpty()) {
      byTarget.remove(target);
      isEmpty = byTarget.isEmpty();
    }
  }
}
