import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.DoubleBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import mpi.Datatype;
import mpi.MPI;
import mpi.MPIException;
import mpi.Op;

/** The accumulate family: results, atomicity and order. */
class AtomicsTest extends Scenarios {
  @EveryFlavor
  void accumulateOperations(Flavor flavor) throws MPIException {
    Op[] ops = {MPI.SUM, MPI.PROD, MPI.MAX, MPI.MIN, MPI.LAND, MPI.LOR, MPI.LXOR, MPI.BAND, MPI.BOR,
        MPI.BXOR, MPI.REPLACE};
    Window w = new Window(flavor, ops.length, 4);
    w.ints.put(0, sequence(ops.length, i -> 12));
    w.win.fence(0);
    for (int i = 0; i < ops.length; i++) {
      w.accumulate(10, NEXT, i, ops[i]);
    }
    w.win.fence(0);
    assertArrayEquals(new int[] {22, 120, 12, 10, 1, 1, 0, 8, 14, 6, 10}, contents(w.ints));
    w.close();
  }

  @EveryFlavor
  void getAccumulateChain(Flavor flavor) throws MPIException {
    Window w = new Window(flavor, 2, 8);
    long place = w.at(NEXT, 0);
    Datatype type = MPI.DOUBLE;
    DoubleBuffer seen = doubles(9, 9, 9, 9, 9, 9);
    w.win.lock(MPI.LOCK_SHARED, NEXT, 0);
    w.win.getAccumulate(
        doubles(1.5, -2), 2, type, seen, 2, type, NEXT, place, 2, type, MPI.REPLACE);
    w.win.getAccumulate(
        doubles(4, 8), 2, type, MPI.slice(seen, 2), 2, type, NEXT, place, 2, type, MPI.PROD);
    w.win.getAccumulate(
        null, 0, MPI.DATATYPE_NULL, MPI.slice(seen, 4), 2, type, NEXT, place, 2, type, MPI.NO_OP);
    w.win.unlock(NEXT);
    assertEquals(doubles(0, 0, 1.5, -2, 6, -16), seen);
    w.close();
  }

  @EveryFlavor
  void fetchAndOpTickets(Flavor flavor) throws MPIException {
    int draws = 50;
    Window w = new Window(flavor, 1, 8);
    LongBuffer one = MPI.newLongBuffer(1).put(0, 1);
    LongBuffer ticket = MPI.newLongBuffer(1);
    int[] drawn = new int[draws * RANKS];
    w.win.lockAll(0);
    for (int i = 0; i < draws; i++) {
      w.win.fetchAndOp(one, ticket, MPI.LONG, 0, w.at(0, 0), MPI.SUM);
      w.win.flush(0);
      drawn[Math.toIntExact(ticket.get(0))]++;
    }
    w.win.unlockAll();
    COMM.allReduce(drawn, drawn.length, INT, MPI.SUM);
    assertArrayEquals(sequence(drawn.length, i -> 1), drawn);
    w.close();
  }

  @EveryFlavor
  void compareAndSwapElection(Flavor flavor) throws MPIException {
    int slots = 20;
    Window w = new Window(flavor, slots, 4);
    IntBuffer seen = MPI.newIntBuffer(slots);
    IntBuffer winners = MPI.newIntBuffer(slots);
    w.win.lockAll(0);
    for (int i = 0; i < slots; i++) {
      w.win.compareAndSwap(ints(RANK + 1), ints(0), MPI.slice(seen, i), INT, 0, w.at(0, i));
    }
    w.settle();
    w.get(winners, 0, 0);
    w.win.unlockAll();
    for (int i = 0; i < slots; i++) {
      int winner = winners.get(i);
      assertTrue(winner >= 1 && winner <= RANKS);
      assertEquals(winner == RANK + 1 ? 0 : winner, seen.get(i));
    }
    w.close();
  }

  @EveryFlavor
  void accumulateOrdering(Flavor flavor) throws MPIException {
    int count = 20000;
    Window w = new Window(flavor, count, 4);
    IntBuffer sevens = ints(sequence(count, i -> 7));
    IntBuffer seen = MPI.newIntBuffer(5);
    w.win.lock(MPI.LOCK_SHARED, NEXT, 0);
    for (int round = 0; round < seen.capacity(); round++) {
      w.win.accumulate(sevens, count, INT, NEXT, w.at(NEXT, 0), count, INT, MPI.REPLACE);
      w.accumulate(3, NEXT, count - 1, MPI.PROD);
      w.win.fetchAndOp(ints(3), MPI.slice(seen, round), INT, NEXT, w.at(NEXT, count - 1), MPI.SUM);
    }
    w.win.unlock(NEXT);
    COMM.barrier();
    assertEquals(ints(21, 21, 21, 21, 21), seen);
    assertEquals(24, w.ints.get(count - 1));
    w.close();
  }

  @EveryFlavor
  void minlocMaxloc(Flavor flavor) throws MPIException {
    Window w = new Window(flavor, 4, 4);
    w.win.fence(0);
    w.win.accumulate(ints(5 + RANK / 2, RANK), 1, MPI.INT2, 0, w.at(0, 0), 1, MPI.INT2, MPI.MAXLOC);
    w.win.accumulate(
        ints(-5 - RANK / 2, RANK), 1, MPI.INT2, 0, w.at(0, 2), 1, MPI.INT2, MPI.MINLOC);
    w.win.fence(0);
    if (RANK == 0) {
      int top = (RANKS - 1) / 2;
      assertArrayEquals(new int[] {5 + top, 2 * top, -5 - top, 2 * top}, contents(w.ints));
    }
    w.close();
  }
}
