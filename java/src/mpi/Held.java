package mpi;

import java.util.ArrayList;
import java.util.List;

/** What an operation uses until it completes. */
final class Held {
  final List<Object> buffers = new ArrayList<>();
  final List<StagedArray> staged = new ArrayList<>();
  final List<Long> allocations = new ArrayList<>();
  Reduction reduction;

  /** Runs at the end. */
  Runnable onFinish;

  boolean isEmpty() {
    return buffers.isEmpty() && allocations.isEmpty() && reduction == null;
  }

  /**
   * Copies results to the arrays that were staged. Only a blocking receive needs its call and
   * status.
   */
  void deliver(Call call, long status) {
    for (int i = 0; i < staged.size(); i++) {
      staged.get(i).copyBack(call, status);
    }
  }

  /** Throws what a user's reduction threw. */
  void release() throws MPIException {
    for (int i = 0; i < allocations.size(); i++) {
      Native.free(allocations.get(i));
    }
    allocations.clear();
    staged.clear();
    buffers.clear();
    if (reduction != null) {
      Reduction finished = reduction;
      reduction = null;
      finished.end();
    }
  }

  /** A flush and a wait may both get here. Neither returns until the results are in place. */
  synchronized void finish() throws MPIException {
    deliver(null, 0);
    release();
    if (onFinish != null) {
      onFinish.run();
    }
  }

  static void finishAll(Held[] operations) throws MPIException {
    for (int i = 0; operations != null && i < operations.length; i++) {
      operations[i].finish();
    }
  }
}
