import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.IntBuffer;
import java.util.Arrays;
import mpi.Info;
import mpi.LockEpoch;
import mpi.MPI;
import mpi.MPIException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Locks exclude and share, and passive targets always progress. */
class LocksTest extends Scenarios {
  private static final int EXCLUSIVE = 0;
  private static final int ONE_SHARED = 1;
  private static final int ALL_SHARED = 2;

  private static LockEpoch lockRoot(Window w, int kind) throws MPIException {
    return kind == ALL_SHARED
        ? w.win.lockAllEpoch(0)
        : w.win.lockEpoch(kind == EXCLUSIVE ? MPI.LOCK_EXCLUSIVE : MPI.LOCK_SHARED, 0, 0);
  }

  /** Each holder counts itself in: a writer as 1,000, a reader as 1. */
  @EveryFlavor
  void writersExcludeAllHolders(Flavor flavor) throws MPIException {
    Window w = new Window(flavor, 1, 4);
    for (int round = 0; round < 24; round++) {
      int kind = (round + RANK) % 3;
      int weight = kind == EXCLUSIVE ? 1000 : 1;
      LockEpoch epoch = lockRoot(w, kind);
      assertTrue(w.add(0, 0, weight) < (kind == EXCLUSIVE ? 1 : 1000));
      w.add(0, 0, -weight);
      epoch.close();
    }
    w.close();
  }

  @FixedFlavors
  void longTransfersStayInsideTheirLock(Flavor flavor) throws MPIException {
    int most = 150_000;
    int[] counts = {2049, 16385, most};
    int[] data = new int[most];
    Window w = new Window(flavor, most, 4);
    for (int round = 0; round < 12; round++) {
      int count = counts[round % 3];
      boolean writes = (round / 3 + RANK) % 2 == 1;
      Arrays.fill(data, writes ? round * RANKS + RANK : -1);
      LockEpoch epoch = lockRoot(w, writes ? EXCLUSIVE : ONE_SHARED);
      if (writes) {
        w.win.put(data, most, INT, 0, 0, most, INT);
        w.win.flushLocal(0);
        Arrays.fill(data, -1);
      } else {
        w.win.get(data, count, INT, 0, 0, count, INT);
      }
      epoch.close();
      assertTrue(writes || Arrays.stream(data, 0, count).allMatch(x -> x == data[0] && x >= 0));
    }
    w.close();
  }

  @EveryFlavor
  void sharedLocksAreHeldTogether(Flavor flavor) throws MPIException {
    Window w = new Window(flavor, 1, 4);
    LockEpoch epoch = lockRoot(w, RANK % 2 == 1 ? ALL_SHARED : ONE_SHARED);
    w.add(0, 0, 1);
    COMM.barrier();
    assertEquals(RANKS, w.add(0, 0, 0));
    epoch.close();
    w.close();
  }

  @EveryFlavor
  void locksOnSeveralTargets(Flavor flavor) throws MPIException {
    Window w = new Window(flavor, 1, 4);
    int[] turns = new int[RANKS];
    for (int target = 0; target < RANKS; target++) {
      w.win.lock(MPI.LOCK_EXCLUSIVE, target, 0);
      turns[target] = w.add(target, 0, 1);
    }
    for (int target = 0; target < RANKS; target++) {
      w.win.unlock(target);
    }
    assertArrayEquals(sequence(RANKS, i -> turns[0]), turns);
    w.close();
  }

  @FixedFlavors
  @Tag(PROMISE)
  void locksInOneOrderDoNotDeadlock(Flavor flavor) throws MPIException {
    Window w = new Window(flavor, 1, 4);
    for (int round = 0; round < 10; round++) {
      COMM.barrier();
      for (int target = 0; target < RANKS; target++) {
        w.win.lock(MPI.LOCK_EXCLUSIVE, target, 0);
      }
      assertEquals(round, w.add(RANKS - 1, 0, 1) / RANKS);
      for (int target = 0; target < RANKS; target++) {
        w.win.unlock(target);
      }
    }
    w.close();
  }

  @Test
  @Tag(PROMISE)
  void locksOnTwoWindowsDoNotDeadlock() throws MPIException {
    Window outer = new Window(Flavor.ALLOCATE, 1, 4);
    Window inner = new Window(Flavor.ALLOCATE, 1, 4);
    for (int round = 0; round < 10; round++) {
      COMM.barrier();
      outer.win.lock(MPI.LOCK_EXCLUSIVE, 0, 0);
      inner.win.lock(MPI.LOCK_EXCLUSIVE, RANKS - 1, 0);
      assertEquals(outer.add(0, 0, 1), inner.add(RANKS - 1, 0, 1));
      inner.win.unlock(RANKS - 1);
      outer.win.unlock(0);
    }
    inner.close();
    outer.close();
  }

  @EveryFlavor
  void ownLockGuardsStores(Flavor flavor) throws MPIException {
    Window w = new Window(flavor, 2, 4);
    IntBuffer seen = ints(0, 0);
    for (int round = 1; round <= 20; round++) {
      w.win.lock(MPI.LOCK_EXCLUSIVE, RANK, 0);
      w.ints.put(0, round);
      Thread.yield();
      w.ints.put(1, round);
      w.win.unlock(RANK);
      w.win.lock(MPI.LOCK_SHARED, NEXT, 0);
      w.get(seen, NEXT, 0);
      w.win.unlock(NEXT);
      assertEquals(seen.get(0), seen.get(1));
    }
    w.close();
  }

  @EveryFlavor
  @Tag(PROMISE)
  void noLocksNeedsNocheck(Flavor flavor) throws MPIException {
    Info info = new Info();
    info.set("no_locks", "true");
    Window w = new Window(flavor, 1, 4, info);
    info.free();
    w.win.setErrhandler(MPI.ERRORS_RETURN);
    assertFails(MPI.ERR_RMA_SYNC, "no_locks", () -> w.win.lock(MPI.LOCK_SHARED, NEXT, 0));
    assertFails(MPI.ERR_RMA_SYNC, () -> w.win.lockAll(0));
    w.win.lock(MPI.LOCK_SHARED, NEXT, MPI.MODE_NOCHECK);
    w.add(NEXT, 0, 5);
    assertEquals(5, w.add(NEXT, 0, 0));
    w.win.unlock(NEXT);
    w.close();
  }

  /** Rank 0 polls one window while the others first need it on another. */
  @EveryFlavor
  void progressCoversAllWindows(Flavor flavor) throws MPIException {
    Window polled = new Window(flavor, 1, 4);
    Window other = new Window(flavor, 1, 4);
    polled.win.lockAll(0);
    other.win.lock(MPI.LOCK_EXCLUSIVE, 0, 0);
    other.add(0, 0, 1);
    other.win.unlock(0);
    polled.add(0, 0, 1);
    while (RANK == 0 && polled.add(0, 0, 0) < RANKS) {
      Thread.yield();
    }
    polled.win.unlockAll();
    assertEquals(RANK == 0 ? RANKS : 0, other.ints.get(0));
    other.close();
    polled.close();
  }

  @EveryFlavor
  @Tag(PROMISE)
  void unflushedPutArrives(Flavor flavor) throws MPIException {
    Window w = new Window(flavor, 1, 4);
    w.win.lockAll(0);
    w.put(ints(7), NEXT, 0);
    w.win.flushLocal(NEXT);
    while (w.ints.get(0) == 0) {
      w.win.sync();
      Thread.yield();
    }
    assertEquals(7, w.ints.get(0));
    w.win.unlockAll();
    w.close();
  }
}
