import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import mpi.MPI;
import mpi.MPIException;
import mpi.Request;
import org.junit.jupiter.api.Tag;

/** Puts and gets of contiguous data. */
class TransfersTest extends Scenarios {
  @EveryFlavor
  void putGetFence(Flavor flavor) throws MPIException {
    Window w = new Window(flavor, RANKS, 4);
    w.win.fence(MPI.MODE_NOPRECEDE);
    for (int target = 0; target < RANKS; target++) {
      w.put(ints(100 * RANK + target + 1), target, RANK);
    }
    w.win.fence(MPI.MODE_NOSTORE | MPI.MODE_NOPUT);
    assertArrayEquals(sequence(RANKS, i -> 100 * i + RANK + 1), contents(w.ints));
    IntBuffer fetched = MPI.newIntBuffer(RANKS);
    w.get(fetched, NEXT, 0);
    w.win.fence(MPI.MODE_NOSUCCEED);
    assertArrayEquals(sequence(RANKS, i -> 100 * i + NEXT + 1), contents(fetched));
    w.close();
  }

  private static ByteBuffer pattern(int size, int seed) {
    byte[] bytes = new byte[size];
    for (int i = 0; i < size; i++) {
      bytes[i] = (byte) (1 + (i + seed) % 251);
    }
    return MPI.newByteBuffer(size).put(0, bytes);
  }

  @EveryFlavor
  void putGetSizes(Flavor flavor) throws MPIException {
    int offset = 5;
    Window w = new Window(flavor, 1100016, 1);
    w.win.lockAll(0);
    for (int size : new int[] {1, 3, 8, 17, 64, 1000, 4097, 70001, 1100003}) {
      ByteBuffer sent = pattern(size, size + RANK);
      w.win.put(sent, size, MPI.BYTE, NEXT, w.at(NEXT, offset), size, MPI.BYTE);
      w.settle();
      assertEquals(pattern(size, size + PREVIOUS), w.bytes.slice(offset, size));
      assertEquals(0, w.bytes.get(offset - 1) | w.bytes.get(offset + size));
      ByteBuffer fetched = MPI.newByteBuffer(size + 1);
      w.win.get(fetched, size, MPI.BYTE, NEXT, w.at(NEXT, offset), size, MPI.BYTE);
      w.settle();
      assertEquals(sent, fetched.slice(0, size));
      assertEquals(0, fetched.get(size));
    }
    w.win.unlockAll();
    w.close();
  }

  @FixedFlavors
  void displacementUnits(Flavor flavor) throws MPIException {
    Window w = new Window(flavor, 4, 4 * (RANK + 1));
    w.win.fence(0);
    w.put(ints(7 + RANK), NEXT, 3);
    w.win.fence(0);
    assertArrayEquals(
        sequence(4 * (RANK + 1), i -> i == 3 * (RANK + 1) ? 7 + PREVIOUS : 0), contents(w.ints));
    w.close();
  }

  @EveryFlavor
  void tinyWindow(Flavor flavor) throws MPIException {
    Window w = new Window(flavor, RANK == 0 ? 1 : 0, 4);
    IntBuffer total = ints(0);
    w.win.fence(0);
    w.accumulate(RANK + 1, 0, 0, MPI.SUM);
    w.win.fence(0);
    w.get(total, 0, 0);
    w.win.fence(0);
    assertEquals(RANKS * (RANKS + 1) / 2, total.get(0));
    w.close();
  }

  @EveryFlavor
  void zeroSizeTransfers(Flavor flavor) throws MPIException {
    Window w = new Window(flavor, 1, 4);
    long place = w.at(NEXT, 0);
    w.win.lockAll(0);
    w.win.put(null, 0, INT, NEXT, place, 0, MPI.DOUBLE);
    w.win.get(null, 0, MPI.DOUBLE, NEXT, place, 0, INT);
    w.win.accumulate(null, 0, INT, NEXT, place, 0, MPI.DOUBLE, MPI.SUM);
    w.win.getAccumulate(null, 0, INT, null, 0, INT, NEXT, place, 0, INT, MPI.SUM);
    Request request = w.win.rPut(null, 0, INT, NEXT, place, 0, INT);
    request.waitFor();
    assertTrue(request.isNull());
    w.settle();
    assertEquals(0, w.ints.get(0));
    w.win.unlockAll();
    w.close();
  }

  @EveryFlavor
  void procNullTarget(Flavor flavor) throws MPIException {
    Window w = new Window(flavor, 1, 4);
    int none = MPI.PROC_NULL;
    IntBuffer value = ints(5);
    IntBuffer result = ints(-1);
    w.win.lock(MPI.LOCK_EXCLUSIVE, none, 0);
    w.win.put(value, 1, INT, none, 0, 1, INT);
    w.win.get(result, 1, INT, none, 0, 1, INT);
    w.win.accumulate(value, 1, INT, none, 0, 1, INT, MPI.SUM);
    w.win.fetchAndOp(value, result, INT, none, 0, MPI.SUM);
    w.win.compareAndSwap(value, value, result, INT, none, 0);
    w.win.rGet(result, 1, INT, none, 0, 1, INT).waitFor();
    w.win.flush(none);
    w.win.unlock(none);
    COMM.barrier();
    assertEquals(-1, result.get(0));
    assertEquals(0, w.ints.get(0));
    w.close();
  }

  @EveryFlavor
  void requestOperations(Flavor flavor) throws MPIException {
    int count = 3000;
    Window w = new Window(flavor, count, 4);
    long place = w.at(NEXT, 0);
    IntBuffer data = ints(sequence(count, i -> i + RANK));
    IntBuffer result = MPI.newIntBuffer(count);
    w.win.lock(MPI.LOCK_SHARED, NEXT, 0);
    w.win.rPut(data, count, INT, NEXT, place, count, INT).waitFor();
    data.put(0, sequence(count, i -> 10));
    w.win.flush(NEXT);
    Request request = w.win.rAccumulate(data, count, INT, NEXT, place, count, INT, MPI.SUM);
    while (!request.test()) {
      Thread.yield();
    }
    data.put(0, sequence(count, i -> 200));
    w.win.rGetAccumulate(data, count, INT, result, count, INT, NEXT, place, count, INT, MPI.SUM)
        .waitFor();
    assertArrayEquals(sequence(count, i -> i + RANK + 10), contents(result));
    w.win.flush(NEXT);
    Request.waitAll(new Request[] {w.win.rGet(result, count, INT, NEXT, place, count, INT)});
    assertArrayEquals(sequence(count, i -> i + RANK + 210), contents(result));
    w.win.unlock(NEXT);
    w.close();
  }

  @EveryFlavor
  @Tag(PROMISE)
  void requestsInFence(Flavor flavor) throws MPIException {
    Window w = new Window(flavor, 1, 4);
    IntBuffer result = ints(0);
    w.win.fence(0);
    Request put = w.win.rPut(ints(40 + RANK), 1, INT, NEXT, w.at(NEXT, 0), 1, INT);
    w.win.fence(0);
    Request get = w.win.rGet(result, 1, INT, NEXT, w.at(NEXT, 0), 1, INT);
    w.win.fence(0);
    Request.waitAll(new Request[] {put, get});
    assertEquals(40 + RANK, result.get(0));
    assertEquals(40 + PREVIOUS, w.ints.get(0));
    w.close();
  }
}
