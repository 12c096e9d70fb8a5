import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.lang.invoke.VarHandle;
import java.nio.IntBuffer;
import mpi.Group;
import mpi.LockEpoch;
import mpi.MPI;
import mpi.MPIException;
import org.junit.jupiter.api.Tag;

/** Each kind of synchronisation, and changes from one kind to another. */
class EpochsTest extends Scenarios {
  @EveryFlavor
  void postStartRing(Flavor flavor) throws MPIException {
    Window w = new Window(flavor, 1, 4);
    Group origin = groupOf(PREVIOUS);
    Group target = groupOf(NEXT);
    for (int round = 1; round <= 6; round++) {
      w.ints.put(0, -1);
      w.win.post(origin, 0);
      w.win.start(target, 0);
      w.put(ints(100 * round + RANK), NEXT, 0);
      w.win.complete();
      if (round % 2 == 1) {
        w.win.waitFor();
      } else {
        while (!w.win.test()) {
          Thread.yield();
        }
      }
      assertEquals(100 * round + PREVIOUS, w.ints.get(0));
    }
    origin.free();
    target.free();
    w.close();
  }

  @EveryFlavor
  void postStartEmptyGroups(Flavor flavor) throws MPIException {
    Window w = new Window(flavor, 1, 4);
    Group everyone = w.win.getGroup();
    Group root = groupOf(0);
    w.win.start(MPI.GROUP_EMPTY, 0);
    w.win.complete();
    w.win.post(RANK == 0 ? everyone : MPI.GROUP_EMPTY, 0);
    w.win.start(root, 0);
    w.accumulate(1, 0, 0, MPI.SUM);
    w.win.complete();
    w.win.waitFor();
    assertEquals(RANK == 0 ? RANKS : 0, w.ints.get(0));
    everyone.free();
    root.free();
    w.close();
  }

  @EveryFlavor
  void exclusiveLockCounter(Flavor flavor) throws MPIException {
    int rounds = 20;
    Window w = new Window(flavor, 1, 4);
    IntBuffer value = ints(0);
    for (int round = 0; round < rounds; round++) {
      try (LockEpoch epoch = w.win.lockEpoch(MPI.LOCK_EXCLUSIVE, 0, 0)) {
        w.get(value, 0, 0);
        epoch.flush();
        w.put(value.put(0, value.get(0) + 1), 0, 0);
      }
    }
    COMM.barrier();
    w.win.lock(MPI.LOCK_SHARED, 0, MPI.MODE_NOCHECK);
    w.get(value, 0, 0);
    w.win.unlock(0);
    assertEquals(rounds * RANKS, value.get(0));
    w.close();
  }

  @EveryFlavor
  void lockAllFlushes(Flavor flavor) throws MPIException {
    Window w = new Window(flavor, 4, 4);
    IntBuffer value = ints(0);
    try (LockEpoch epoch = w.win.lockAllEpoch(0)) {
      w.put(value.put(0, 10 * RANK + 1), NEXT, 0);
      w.win.flushLocal(NEXT);
      w.put(value.put(0, 10 * RANK + 2), NEXT, 1);
      w.win.flushLocalAll();
      w.put(value.put(0, 10 * RANK + 3), NEXT, 2);
      w.win.flush(NEXT);
      w.put(value.put(0, 10 * RANK + 4), NEXT, 3);
      epoch.flush();
      COMM.barrier();
      w.win.sync();
      assertArrayEquals(sequence(4, i -> 10 * PREVIOUS + i + 1), contents(w.ints));
      w.get(value, NEXT, 0);
      w.win.flushLocal(NEXT);
      assertEquals(10 * RANK + 1, value.get(0));
    }
    w.close();
  }

  @EveryFlavor
  void lockOrStartAfterFence(Flavor flavor) throws MPIException {
    Window w = new Window(flavor, 1, 4);
    Group origin = groupOf(PREVIOUS);
    Group target = groupOf(NEXT);
    w.win.fence(0);
    w.accumulate(1, NEXT, 0, MPI.SUM);
    w.win.fence(0);
    w.win.lock(MPI.LOCK_SHARED, NEXT, 0);
    w.accumulate(1, NEXT, 0, MPI.SUM);
    w.win.unlock(NEXT);
    COMM.barrier();
    w.win.fence(0);
    w.win.post(origin, 0);
    w.win.start(target, 0);
    w.accumulate(1, NEXT, 0, MPI.SUM);
    w.win.complete();
    w.win.waitFor();
    assertEquals(3, w.ints.get(0));
    origin.free();
    target.free();
    w.close();
  }

  /** Rank 0 makes no MPI call until every other rank has locked, read and added to its memory. */
  @EveryFlavor
  @Tag(PROMISE)
  void progressWithoutTarget(Flavor flavor) throws MPIException {
    Window w = new Window(flavor, 2, 4);
    if (RANK == 0) {
      long deadline = System.nanoTime() + 60_000_000_000L;
      while (w.ints.get(0) < RANKS - 1) {
        assertTrue(System.nanoTime() < deadline);
        Thread.yield();
        VarHandle.acquireFence();
      }
    } else {
      IntBuffer value = ints(-1);
      w.win.lock(MPI.LOCK_EXCLUSIVE, 0, 0);
      w.get(value, 0, 1);
      w.win.flush(0);
      assertEquals(0, value.get(0));
      w.win.fetchAndOp(ints(1), value, INT, 0, w.at(0, 0), MPI.SUM);
      w.win.unlock(0);
    }
    w.close();
  }
}
