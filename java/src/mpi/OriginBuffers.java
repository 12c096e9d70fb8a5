package mpi;

import java.lang.invoke.VarHandle;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReferenceArray;

/**
 * Keeps the buffers of a window's operations alive until they complete.
 *
 * <p>A buffer that is already held costs one comparison. Buffers are let go in batches, once there
 * are many: a batch is retired, a call completes every operation, and then the batch is released.
 * {@link #keep} comes after the operation is issued, so a batch that is retired later covers it.
 */
final class OriginBuffers {
  private static final int SLOT_BITS = 7;
  private static final long GOLDEN_RATIO = 0x9e3779b97f4a7c15L;
  private static final int MANY_BUFFERS = 1024;
  private static final long MANY_BYTES = 16L << 20;

  /** A few large buffers in steady use must not cause a batch at every flush. */
  private static final int FEW_BUFFERS = 8;

  /** Some of the buffers of the current batch. Each may be in either of two neighbouring slots. */
  private final AtomicReferenceArray<Object> recent = new AtomicReferenceArray<>(1 << SLOT_BITS);

  private List<Object> current = new ArrayList<>();
  private List<Object> spare = new ArrayList<>();

  /** A batch stays here if its completing call fails, until another succeeds. */
  private final List<List<Object>> retired = new ArrayList<>();

  private long batchesRetired;
  private long bytes;
  private volatile boolean isHeavy;
  private volatile boolean isOverdue;

  void keep(Object buffer, long address) {
    int slot = (int) (address * GOLDEN_RATIO >>> Long.SIZE - SLOT_BITS);
    if (address != 0 && recent.get(slot) != buffer && recent.get(slot ^ 1) != buffer) {
      add(buffer, slot);
    }
  }

  /** Whether so much is held that it is worth a flush which the program did not ask for. */
  boolean isOverdue() {
    return isOverdue;
  }

  /** Returns a ticket for {@link #release}, or 0 if there is too little to bother. */
  long retireIfHeavy() {
    return isHeavy ? retire() : 0;
  }

  synchronized long retire() {
    for (int slot = 0; slot < recent.length(); slot++) {
      recent.setPlain(slot, null);
    }
    VarHandle.fullFence();
    retired.add(current);
    current = spare == null ? new ArrayList<>() : spare;
    spare = null;
    bytes = 0;
    isHeavy = false;
    isOverdue = false;
    return ++batchesRetired;
  }

  /** Lets go of the ticket's batch and all earlier ones. */
  void release(long ticket) {
    if (ticket != 0) {
      releaseUpTo(ticket);
    }
  }

  private synchronized void releaseUpTo(long ticket) {
    while (retired.size() > batchesRetired - ticket) {
      spare = retired.remove(0);
      spare.clear();
    }
  }

  private synchronized void add(Object buffer, int slot) {
    current.add(buffer);
    // Taking turns lets two buffers that share a pair of slots settle in one each.
    boolean prefersFirst = recent.getPlain(slot) == null
        || (recent.getPlain(slot ^ 1) != null && current.size() % 2 == 0);
    recent.setRelease(prefersFirst ? slot : slot ^ 1, buffer);
    bytes += Buffers.bytesIn(buffer);
    if (!isOverdue && (bytes >= MANY_BYTES || current.size() >= MANY_BUFFERS)) {
      isHeavy = true;
      isOverdue = current.size() > FEW_BUFFERS;
    }
  }
}
