import static org.junit.jupiter.api.Assertions.assertEquals;

import java.nio.IntBuffer;
import mpi.MPI;
import mpi.MPIException;
import mpi.Win;
import org.junit.jupiter.api.Tag;

/** Transfers that also tell the target that they have arrived. */
@Tag(Scenarios.PROMISE)
class NotifiedTest extends Scenarios {
  private static Window openWithCounters(Flavor flavor, int count, int counters)
      throws MPIException {
    Window w = new Window(flavor, count, 4);
    w.win.setNumNotify(MPI.INFO_NULL, counters);
    w.win.lockAll(0);
    return w;
  }

  private static void unlockAndClose(Window w) throws MPIException {
    w.win.unlockAll();
    w.close();
  }

  @EveryFlavor
  void notifiedForms(Flavor flavor) throws MPIException {
    Window w = openWithCounters(flavor, 1, 2);
    Win win = w.win;
    long place = w.at(NEXT, 0);
    IntBuffer seen = MPI.newIntBuffer(4);
    assertEquals(2, win.getNumNotify(NEXT));
    win.putNotify(ints(1), 1, INT, NEXT, place, 1, INT, 1);
    win.flush(NEXT);
    win.getNotify(seen, 1, INT, NEXT, place, 1, INT, 1);
    win.flush(NEXT);
    win.rPutNotify(ints(2), 1, INT, NEXT, place, 1, INT, 1).waitFor();
    win.flush(NEXT);
    win.rGetNotify(MPI.slice(seen, 1), 1, INT, NEXT, place, 1, INT, 1).waitFor();
    win.accumulateNotify(ints(10), 1, INT, NEXT, place, 1, INT, MPI.SUM, 1);
    win.rAccumulateNotify(ints(100), 1, INT, NEXT, place, 1, INT, MPI.SUM, 1).waitFor();
    win.getAccumulateNotify(
        null, 1, INT, MPI.slice(seen, 2), 1, INT, NEXT, place, 1, INT, MPI.NO_OP, 1);
    win.rGetAccumulateNotify(
           ints(2), 1, INT, MPI.slice(seen, 3), 1, INT, NEXT, place, 1, INT, MPI.PROD, 1)
        .waitFor();
    win.flush(NEXT);
    assertEquals(ints(1, 2, 112, 112), seen);
    assertEquals(8, win.waitNotifyValue(1, 8));
    assertEquals(224, w.ints.get(0));
    assertEquals(8, win.resetNotifyValue(1));
    assertEquals(0, win.getNotifyValue(0) + win.getNotifyValue(1));
    unlockAndClose(w);
  }

  @EveryFlavor
  void notifiedCounters(Flavor flavor) throws MPIException {
    Window w = openWithCounters(flavor, 1, RANK + 2);
    assertEquals(NEXT + 2, w.win.getNumNotify(NEXT));
    for (int i = 0; i < 3; i++) {
      w.win.putNotify(ints(1), 0, INT, NEXT, w.at(NEXT, 0), 0, INT, NEXT + 1);
    }
    w.win.flush(NEXT);
    assertEquals(3, w.win.waitNotifyValue(RANK + 1, 3));
    assertEquals(0, w.win.getNotifyValue(0));
    assertEquals(3, w.win.resetNotifyValue(RANK + 1));
    assertEquals(0, w.win.getNotifyValue(RANK + 1));
    unlockAndClose(w);
  }

  @EveryFlavor
  void notifiedErrors(Flavor flavor) throws MPIException {
    Window w = openWithCounters(flavor, 1, 2);
    long place = w.at(NEXT, 0);
    w.win.setErrhandler(MPI.ERRORS_RETURN);
    assertFails(MPI.ERR_ARG, () -> w.win.putNotify(ints(5), 1, INT, NEXT, place, 1, INT, 2));
    assertFails(MPI.ERR_ARG, () -> w.win.getNotifyValue(2));
    w.win.unlockAll();
    assertFails(MPI.ERR_RMA_SYNC, () -> w.win.putNotify(ints(5), 1, INT, NEXT, place, 1, INT, 0));
    COMM.barrier();
    assertEquals(0, w.win.getNotifyValue(0));
    assertEquals(0, w.ints.get(0));
    w.close();
  }

  /** Nothing is flushed remotely: the count alone promises the data. */
  @EveryFlavor
  void notifiedVisibility(Flavor flavor) throws MPIException {
    int rounds = 200;
    int block = 100;
    Window w = openWithCounters(flavor, rounds * block, 1);
    IntBuffer data = ints(sequence(rounds * block, i -> i + 1));
    int checked = 0;
    for (int round = 0; round < rounds; round++) {
      int start = round * block;
      w.win.putNotify(MPI.slice(data, start), block, INT, NEXT, w.at(NEXT, start), block, INT, 0);
      long arrived =
          round % 50 == 49 ? w.win.waitNotifyValue(0, round + 1) : w.win.getNotifyValue(0);
      for (; checked < arrived; checked++) {
        assertEquals(data.slice(checked * block, block), w.ints.slice(checked * block, block));
      }
    }
    assertEquals(rounds, checked);
    unlockAndClose(w);
  }
}
