import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.IntBuffer;
import mpi.Datatype;
import mpi.MPI;
import mpi.MPIException;
import mpi.Op;
import mpi.UserFunction;
import mpi.Win;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Each misuse names its cause, and changes nothing. */
@Tag(Scenarios.PROMISE)
class MisuseTest extends Scenarios {
  private static final int COUNT = 256;

  private final IntBuffer ones = ints(1, 1, 1, 1);

  private static Window openLocked(Flavor flavor) throws MPIException {
    Window w = new Window(flavor, COUNT, 4);
    w.win.setErrhandler(MPI.ERRORS_RETURN);
    w.win.lockAll(0);
    return w;
  }

  private static void checkUntouchedAndClose(Window w) throws MPIException {
    w.settle();
    assertArrayEquals(new int[COUNT], contents(w.ints));
    w.win.unlockAll();
    w.close();
  }

  private static Datatype twoInts(int stride) throws MPIException {
    return committed(Datatype.createVector(2, 1, stride, INT));
  }

  @FixedFlavors
  void boundsCoverTypesAndOverflow(Flavor flavor) throws MPIException {
    Window w = openLocked(flavor);
    Win win = w.win;
    Datatype forwards = twoInts(COUNT);
    Datatype backwards = twoInts(-1);
    long wraps = 1L << 62;
    int range = MPI.ERR_RMA_RANGE;
    assertFails(range, "bytes 0..1028 of a 1024-byte window on rank " + NEXT,
        () -> win.put(ones, 2, INT, NEXT, 0, 1, forwards));
    assertFails(range, () -> win.put(ones, 2, INT, NEXT, 0, 1, backwards));
    assertFails(range, () -> win.accumulate(ones, 4, INT, NEXT, COUNT - 3, 4, INT, MPI.SUM));
    assertFails(range, () -> win.put(ones, 1, INT, NEXT, -1, 1, INT));
    assertFails(range, () -> win.put(ones, 1, INT, NEXT, wraps, 1, INT));
    assertFails(MPI.ERR_BUFFER, () -> win.put(ones, wraps + 1, INT, NEXT, 0, wraps + 1, INT));
    assertThrows(MPIException.class, () -> win.put(ones, 1, INT, NEXT, 0, wraps + 1, INT));
    forwards.free();
    backwards.free();
    checkUntouchedAndClose(w);
  }

  @EveryFlavor
  void badTypesAndOperations(Flavor flavor) throws MPIException {
    Window w = openLocked(flavor);
    Win win = w.win;
    long at = w.at(NEXT, 0);
    Datatype derived = twoInts(2);
    Datatype uncommitted = Datatype.createContiguous(2, INT);
    Datatype mixed = committed(
        Datatype.createStruct(new int[] {1, 1}, new int[] {0, 4}, new Datatype[] {INT, MPI.FLOAT}));
    Op own = new Op(new UserFunction() {}, true);
    int[] result = {-1, -1, -1, -1};
    assertFails(MPI.ERR_TYPE, () -> win.put(ones, 2, INT, NEXT, at, 1, uncommitted));
    assertThrows(MPIException.class, () -> win.put(ones, 4, INT, NEXT, at, 2, INT));
    assertThrows(MPIException.class, () -> win.get(result, 1, INT, NEXT, at, 2, INT));
    assertFails(MPI.ERR_BUFFER, () -> win.put(null, 1, INT, NEXT, at, 1, INT));
    assertFails(MPI.ERR_TYPE, () -> win.accumulate(ones, 1, INT, NEXT, at, 1, MPI.FLOAT, MPI.SUM));
    assertFails(MPI.ERR_TYPE, () -> win.accumulate(ones, 1, mixed, NEXT, at, 1, mixed, MPI.SUM));
    assertFails(MPI.ERR_OP, () -> win.accumulate(ones, 1, INT, NEXT, at, 1, INT, own));
    assertFails(MPI.ERR_OP, () -> win.accumulate(ones, 1, INT, NEXT, at, 1, INT, MPI.NO_OP));
    assertFails(
        MPI.ERR_OP, () -> win.accumulate(ones, 1, MPI.FLOAT, NEXT, at, 1, MPI.FLOAT, MPI.BOR));
    assertFails(MPI.ERR_TYPE, () -> win.fetchAndOp(ones, result, derived, NEXT, at, MPI.SUM));
    assertFails(MPI.ERR_TYPE, () -> win.compareAndSwap(ones, ones, result, derived, NEXT, at));
    assertThrows(MPIException.class,
        () -> win.getAccumulate(ones, 2, INT, result, 1, INT, NEXT, at, 2, INT, MPI.SUM));
    assertFails(MPI.ERR_RANK, "123456", () -> win.put(ones, 1, INT, 123456, at, 1, INT));
    assertFails(MPI.ERR_COUNT, "-789", () -> win.put(ones, -789, INT, NEXT, at, 1, INT));
    mixed.free();
    derived.free();
    uncommitted.free();
    checkUntouchedAndClose(w);
    assertArrayEquals(new int[] {-1, -1, -1, -1}, result);
  }

  @EveryFlavor
  void epochsDoNotNest(Flavor flavor) throws MPIException {
    Window w = openLocked(flavor);
    Win win = w.win;
    int sync = MPI.ERR_RMA_SYNC;
    assertFails(sync, () -> win.lockAll(0));
    assertFails(sync, () -> win.lock(MPI.LOCK_SHARED, NEXT, 0));
    assertFails(sync, () -> win.unlock(NEXT));
    assertFails(sync, () -> win.start(MPI.GROUP_EMPTY, 0));
    assertFails(sync, () -> win.fence(0));
    win.unlockAll();

    win.post(MPI.GROUP_EMPTY, 0);
    assertFails(sync, () -> win.post(MPI.GROUP_EMPTY, 0));
    assertFails(sync, win::free);
    win.waitFor();

    int[] fetched = {-1};
    win.fence(0);
    win.get(fetched, 1, INT, NEXT, w.at(NEXT, 0), 1, INT);
    assertFails(sync, () -> win.lock(MPI.LOCK_SHARED, NEXT, 0));
    assertFails(sync, win::free);
    assertFails(MPI.ERR_ASSERT, () -> win.fence(1 << 20));
    win.fence(MPI.MODE_NOSUCCEED);
    assertEquals(0, fetched[0]);
    assertFails(sync, () -> w.put(ones, NEXT, 0));

    win.lock(MPI.LOCK_SHARED, RANK, 0);
    if (RANKS > 1) {
      assertFails(sync, () -> w.put(ones, NEXT, 0));
    }
    win.unlock(RANK);
    win.lockAll(0);
    checkUntouchedAndClose(w);
  }

  @Test
  void nullAndFreedWindows() throws MPIException {
    Window w = new Window(Flavor.ALLOCATE, 1, 4);
    w.close();
    assertTrue(w.win.isNull());
    assertFails(MPI.ERR_WIN, () -> w.win.fence(0));
    assertFails(MPI.ERR_WIN, "freed", () -> w.win.put(new int[1], 1, INT, NEXT, 0, 1, INT));
    assertFails(MPI.ERR_WIN, w.win::free);
  }
}
