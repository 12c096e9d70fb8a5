import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.nio.DoubleBuffer;
import java.nio.IntBuffer;
import mpi.MPI;
import mpi.MPIException;
import mpi.Op;
import mpi.UserFunction;
import mpi.Win;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Misuse gives the right class, changes nothing, and leaves the window usable. */
@Tag(Scenarios.PROMISE)
class ErrorsTest extends Scenarios {
  private static Window openReturningErrors(Flavor flavor, int count) throws MPIException {
    Window w = new Window(flavor, count, 4);
    w.win.setErrhandler(MPI.ERRORS_RETURN);
    return w;
  }

  private static void checkUntouchedAndClose(Window w) throws MPIException {
    w.win.fence(0);
    assertArrayEquals(new int[w.ints.capacity()], contents(w.ints));
    w.win.fence(0);
    w.put(ints(7), NEXT, 0);
    w.win.fence(0);
    assertEquals(7, w.ints.get(0));
    w.close();
  }

  @EveryFlavor
  void epochErrors(Flavor flavor) throws MPIException {
    Window w = openReturningErrors(flavor, 1);
    Win win = w.win;
    assertFails(MPI.ERR_RMA_SYNC, () -> w.put(ints(7), NEXT, 0));
    assertFails(MPI.ERR_RMA_SYNC, () -> win.unlock(NEXT));
    assertFails(MPI.ERR_RMA_SYNC, win::unlockAll);
    assertFails(MPI.ERR_RMA_SYNC, () -> win.flush(NEXT));
    assertFails(MPI.ERR_RMA_SYNC, win::complete);
    assertFails(MPI.ERR_RMA_SYNC, win::waitFor);

    win.lock(MPI.LOCK_SHARED, NEXT, 0);
    assertFails(MPI.ERR_RMA_SYNC, () -> win.lock(MPI.LOCK_SHARED, NEXT, 0));
    assertFails(MPI.ERR_RMA_SYNC, () -> win.lockAll(0));
    assertFails(MPI.ERR_RMA_SYNC, win::free);
    win.unlock(NEXT);

    win.start(MPI.GROUP_EMPTY, 0);
    assertFails(MPI.ERR_RMA_SYNC, () -> win.start(MPI.GROUP_EMPTY, 0));
    assertFails(MPI.ERR_RMA_SYNC, () -> win.lock(MPI.LOCK_SHARED, NEXT, 0));
    assertFails(MPI.ERR_RMA_SYNC, () -> w.put(ints(7), NEXT, 0));
    win.complete();
    checkUntouchedAndClose(w);
  }

  @EveryFlavor
  void argumentErrors(Flavor flavor) throws MPIException {
    Window w = openReturningErrors(flavor, 2);
    Win win = w.win;
    long place = w.at(NEXT, 0);
    IntBuffer value = ints(7);
    DoubleBuffer real = doubles(1);
    Op userOp = new Op(new UserFunction() {}, true);
    assertFails(MPI.ERR_RANK, () -> win.put(value, 1, INT, RANKS, 0, 1, INT));
    assertFails(MPI.ERR_LOCKTYPE, () -> win.lock(-77, NEXT, 0));
    win.lockAll(0);
    assertFails(MPI.ERR_COUNT, () -> win.put(value, -1, INT, NEXT, place, -1, INT));
    assertFails(MPI.ERR_TYPE, () -> win.put(value, 1, INT, NEXT, place, 1, MPI.DATATYPE_NULL));
    assertFails(MPI.ERR_OP, () -> win.accumulate(value, 1, INT, NEXT, place, 1, INT, userOp));
    assertFails(MPI.ERR_TYPE, () -> win.compareAndSwap(real, real, real, MPI.DOUBLE, NEXT, place));
    // The target's count must not carry a transfer past the buffer that Java checked.
    assertThrows(MPIException.class, () -> win.get(value, 1, INT, NEXT, place, 2, INT));
    assertThrows(MPIException.class, () -> win.get(null, 0, INT, NEXT, place, 2, INT));
    win.unlockAll();
    checkUntouchedAndClose(w);
  }

  @FixedFlavors
  void rangeErrors(Flavor flavor) throws MPIException {
    Window w = openReturningErrors(flavor, 256);
    IntBuffer result = ints(-1);
    w.win.lockAll(0);
    assertFails(MPI.ERR_RMA_RANGE, "bytes 1020..1028 of a 1024-byte window",
        () -> w.put(ints(7, 8), NEXT, 255));
    assertFails(MPI.ERR_RMA_RANGE, () -> w.get(result, NEXT, 256));
    assertFails(
        MPI.ERR_RMA_RANGE, () -> w.win.fetchAndOp(ints(7), result, INT, NEXT, 256, MPI.SUM));
    w.win.unlockAll();
    assertEquals(-1, result.get(0));
    checkUntouchedAndClose(w);
  }

  /** In Java, the user's handler is the code that catches the exception. */
  @EveryFlavor
  void errorHandler(Flavor flavor) throws MPIException {
    Window w = new Window(flavor, 1, 4);
    assertSame(MPI.ERRORS_ARE_FATAL, w.win.getErrhandler());
    w.win.setErrhandler(MPI.ERRORS_RETURN);
    assertSame(MPI.ERRORS_RETURN, w.win.getErrhandler());
    assertFails(MPI.ERR_RANK, "MPI_Put", () -> w.win.put(ints(7), 1, INT, RANKS, 0, 1, INT));
    w.win.callErrhandler(MPI.ERR_OTHER);
    checkUntouchedAndClose(w);
  }

  @Test
  void windowLargerThanItsBuffer() throws MPIException {
    Win win = new Win(MPI.newIntBuffer(4), 100, 1, MPI.INFO_NULL, COMM);
    win.setErrhandler(MPI.ERRORS_RETURN);
    win.lockAll(0);
    win.put(ints(7), 1, INT, NEXT, 3, 1, INT);
    assertFails(MPI.ERR_RMA_RANGE, () -> win.put(ints(7), 1, INT, NEXT, 4, 1, INT));
    win.unlockAll();
    win.free();
  }
}
