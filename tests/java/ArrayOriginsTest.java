import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import mpi.Datatype;
import mpi.Group;
import mpi.MPI;
import mpi.MPIException;
import mpi.Request;
import mpi.Win;
import org.junit.jupiter.api.Test;

/** Heap arrays as the origins and results of one-sided calls. */
class ArrayOriginsTest extends Scenarios {
  private interface Completion {
    void run(Win win, Request request) throws MPIException;
  }

  /** Element i of rank r holds 100 r + i. */
  private static Window numbered(Flavor flavor, int count) throws MPIException {
    Window w = new Window(flavor, count, 4);
    w.ints.put(0, sequence(count, i -> 100 * RANK + i));
    COMM.barrier();
    return w;
  }

  @EveryFlavor
  void everyCompletionDeliversTheResults(Flavor flavor) throws MPIException {
    Window w = numbered(flavor, 2);
    int[] expected = {100 * NEXT, 100 * NEXT + 1};
    List<Completion> onWindow = List.of((win, r)
                                            -> win.flush(NEXT),
        (win, r)
            -> win.flushAll(),
        (win, r) -> win.flushLocal(NEXT), (win, r) -> win.flushLocalAll());
    List<Completion> all = new ArrayList<>(onWindow);
    all.add((win, r) -> r.waitFor());
    all.add((win, r) -> Request.waitSome(new Request[] {r}));
    all.add((win, r) -> {
      while (!r.isNull() && Request.getStatusAll(new Request[] {r}) == null) {
        Thread.yield();
      }
    });
    w.win.lockAll(0);
    for (Completion completion : all) {
      int[] got = new int[2];
      Request request = w.win.rGet(got, 2, INT, NEXT, w.at(NEXT, 0), 2, INT);
      completion.run(w.win, request);
      assertArrayEquals(expected, got);
      // The results are delivered once.
      got[0] = -1;
      request.waitFor();
      w.win.flushAll();
      assertEquals(-1, got[0]);
    }
    for (Completion completion : onWindow) {
      int[] got = new int[2];
      w.win.get(got, 2, INT, NEXT, w.at(NEXT, 0), 2, INT);
      completion.run(w.win, null);
      assertArrayEquals(expected, got);
    }
    int[] last = new int[2];
    w.win.get(last, 2, INT, NEXT, w.at(NEXT, 0), 2, INT);
    w.win.unlockAll();
    assertArrayEquals(expected, last);
    w.close();
  }

  @EveryFlavor
  void interleavedGetsShareAnArray(Flavor flavor) throws MPIException {
    Window w = numbered(flavor, 2);
    Datatype everyOther = committed(Datatype.createVector(2, 1, 2, INT));
    Group next = groupOf(NEXT);
    Group previous = groupOf(PREVIOUS);
    int[] got = {-1, -1, -1, -1, -1};
    w.win.post(previous, 0);
    w.win.start(next, 0);
    w.win.get(got, 1, everyOther, NEXT, w.at(NEXT, 0), 2, INT);
    w.win.get(MPI.slice(got, 1), 1, everyOther, NEXT, w.at(NEXT, 0), 2, INT);
    w.win.get(got, 5, INT, MPI.PROC_NULL, 0, 5, INT);
    got[4] = 9;
    w.win.complete();
    w.win.waitFor();
    int first = 100 * NEXT;
    assertArrayEquals(new int[] {first, first, first + 1, first + 1, 9}, got);
    everyOther.free();
    next.free();
    previous.free();
    w.close();
  }

  @EveryFlavor
  void putsAndAtomicsTakeArrays(Flavor flavor) throws MPIException {
    int count = 50_000;
    Window w = new Window(flavor, count + 2, 4);
    int[] before = {-1};
    int[] swapped = {-1};
    w.win.fence(0);
    w.win.put(sequence(count, i -> i + RANK), count, INT, NEXT, w.at(NEXT, 2), count, INT);
    w.win.accumulate(new int[] {5}, 1, INT, NEXT, w.at(NEXT, 0), 1, INT, MPI.SUM);
    w.win.fetchAndOp(new int[] {2}, before, INT, NEXT, w.at(NEXT, 0), MPI.SUM);
    w.win.compareAndSwap(new int[] {8}, ints(0), swapped, INT, NEXT, w.at(NEXT, 1));
    System.gc();
    w.win.fence(0);
    assertEquals(5, before[0]);
    assertEquals(0, swapped[0]);
    assertArrayEquals(sequence(count + 2, i -> i < 2 ? 7 + i : i - 2 + PREVIOUS), contents(w.ints));
    w.close();
  }

  @Test
  void completedOperationsLetGoOfTheirArrays() throws MPIException {
    Window w = new Window(Flavor.CREATE_JVM, 1, 4);
    List<WeakReference<int[]>> arrays = new ArrayList<>();
    w.win.lockAll(0);
    for (int i = 0; i < 20; i++) {
      int[] got = new int[1];
      arrays.add(new WeakReference<>(got));
      if (i < 10) {
        w.win.get(got, 1, INT, NEXT, 0, 1, INT);
        w.win.flush(NEXT);
      } else {
        w.win.rGet(got, 1, INT, NEXT, 0, 1, INT).waitFor();
      }
      got = null;
    }
    System.gc();
    assertTrue(arrays.stream().allMatch(array -> array.refersTo(null)));
    w.win.unlockAll();
    w.close();
  }
}
