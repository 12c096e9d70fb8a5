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
  void everyNotifiedOperation(Flavor flavor) throws MPIException {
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

  /** Nothing is flushed remotely: the count alone promises the data. */
  @EveryFlavor
  void dataIsVisibleWheneverItsCountIs(Flavor flavor) throws MPIException {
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
