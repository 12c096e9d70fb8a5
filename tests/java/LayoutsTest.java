import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.nio.DoubleBuffer;
import java.nio.IntBuffer;
import java.util.stream.IntStream;
import mpi.Datatype;
import mpi.MPI;
import mpi.MPIException;

/** Operations through derived datatypes. */
class LayoutsTest extends Scenarios {
  private static final int SIDE = 40;

  private static Datatype columnType() throws MPIException {
    return committed(Datatype.createVector(SIDE, 1, SIDE, MPI.DOUBLE));
  }

  private static DoubleBuffer rowFrom(double first) {
    return doubles(IntStream.range(0, SIDE).mapToDouble(i -> first + i).toArray());
  }

  @EveryFlavor
  void stridedTransfers(Flavor flavor) throws MPIException {
    Window w = new Window(flavor, SIDE * SIDE, 8);
    DoubleBuffer row = rowFrom(100 * RANK + 1);
    DoubleBuffer copy = MPI.newDoubleBuffer(SIDE * SIDE);
    Datatype column = columnType();
    w.win.fence(0);
    w.win.put(row, SIDE, MPI.DOUBLE, NEXT, w.at(NEXT, SIDE - 1), 1, column);
    w.win.fence(0);
    w.win.get(MPI.slice(copy, 2), 1, column, NEXT, w.at(NEXT, SIDE - 1), 1, column);
    column.free();
    w.win.fence(0);
    for (int i = 0; i < SIDE * SIDE; i++) {
      assertEquals(i % SIDE == SIDE - 1 ? 100 * PREVIOUS + i / SIDE + 1 : 0, w.doubles.get(i));
      assertEquals(i % SIDE == 2 ? row.get(i / SIDE) : 0, copy.get(i));
    }
    w.close();
  }

  @EveryFlavor
  void subarrayPatch(Flavor flavor) throws MPIException {
    int[] shape = {5, 7};
    int[] corner = {3, 11};
    Window w = new Window(flavor, SIDE * SIDE, 4);
    Datatype type =
        committed(Datatype.createSubarray(new int[] {SIDE, SIDE}, shape, corner, MPI.ORDER_C, INT));
    IntBuffer patch = ints(sequence(shape[0] * shape[1], i -> 100 * RANK + i + 1));
    w.win.fence(0);
    w.win.put(patch, patch.capacity(), INT, NEXT, w.at(NEXT, 0), 1, type);
    w.win.fence(0);
    for (int i = 0; i < SIDE * SIDE; i++) {
      int y = i / SIDE - corner[0];
      int x = i % SIDE - corner[1];
      boolean inside = y >= 0 && y < shape[0] && x >= 0 && x < shape[1];
      assertEquals(inside ? 100 * PREVIOUS + y * shape[1] + x + 1 : 0, w.ints.get(i));
    }
    type.free();
    w.close();
  }

  @EveryFlavor
  void requestPutWithGap(Flavor flavor) throws MPIException {
    Window w = new Window(flavor, 8, 4);
    Datatype blocks = committed(Datatype.createIndexed(new int[] {2, 3}, new int[] {0, 5}, INT));
    w.win.lockAll(0);
    w.win.rPut(ints(1, 2, 3, 4, 5, 6, 7, 8), 1, blocks, NEXT, w.at(NEXT, 0), 1, blocks).waitFor();
    w.settle();
    assertArrayEquals(new int[] {1, 2, 0, 0, 0, 6, 7, 8}, contents(w.ints));
    w.win.unlockAll();
    blocks.free();
    w.close();
  }

  @EveryFlavor
  void stridedAccumulate(Flavor flavor) throws MPIException {
    Window w = new Window(flavor, SIDE * SIDE, 8);
    DoubleBuffer row = rowFrom(0.5);
    DoubleBuffer sums = MPI.newDoubleBuffer(SIDE);
    Datatype column = columnType();
    w.win.lockAll(0);
    for (int round = 0; round < 10; round++) {
      w.win.accumulate(row, SIDE, MPI.DOUBLE, 0, w.at(0, 4), 1, column, MPI.SUM);
    }
    w.settle();
    w.win.getAccumulate(
        row, SIDE, MPI.DOUBLE, sums, SIDE, MPI.DOUBLE, 0, w.at(0, 4), 1, column, MPI.NO_OP);
    w.win.unlockAll();
    for (int i = 0; i < SIDE * SIDE; i++) {
      assertEquals(10 * RANKS * row.get(i / SIDE), sums.get(i / SIDE));
      assertEquals(RANK == 0 && i % SIDE == 4 ? sums.get(i / SIDE) : 0, w.doubles.get(i));
    }
    column.free();
    w.close();
  }
}
