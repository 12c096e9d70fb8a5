import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import mpi.Datatype;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Status;
import mpi.Win;

/** A MemorySegment works wherever a buffer does. It runs from source, on two ranks. */
public final class Segments {
  private static final long HUGE = (1L << 31) + 4096;

  private final Intracomm world = MPI.COMM_WORLD;
  private final int rank = world.getRank();
  private final int other = 1 - rank;
  private final Arena arena = Arena.ofConfined();

  private Segments() throws MPIException {}

  private MemorySegment ints(int... values) {
    return arena.allocateFrom(JAVA_INT, values);
  }

  private void messages() throws MPIException {
    int[] array = {-1, -1, -1};
    MemorySegment onHeap = MemorySegment.ofArray(new int[] {9, rank, 5}).asSlice(4).asReadOnly();
    world.sendRecv(onHeap, 2, MPI.INT, other, 0, MemorySegment.ofArray(array).asSlice(4), 2,
        MPI.INT, other, 0);
    assertArrayEquals(new int[] {-1, other, 5}, array);
    MemorySegment sum = ints(200);
    world.iAllReduce(sum, 1, MPI.INT, MPI.SUM).waitFor();
    assertEquals(400, sum.get(JAVA_INT, 0));
  }

  private void assertRefused(String cause, Object data) {
    MPIException refusal =
        assertThrows(MPIException.class, () -> world.iRecv(data, 2, MPI.INT, other, 0));
    assertTrue(refusal.getMessage().contains(cause), refusal.getMessage());
  }

  private void unfitSegments() {
    assertRefused("holds 4 bytes", ints(1));
    assertRefused("read-only", ints(1, 2).asReadOnly());
    assertRefused("heap", MemorySegment.ofArray(new int[2]));
    Arena brief = Arena.ofConfined();
    MemorySegment gone = brief.allocate(8);
    brief.close();
    assertRefused("closed", gone);
  }

  private void windowsOverSegments() throws MPIException {
    MemorySegment base = ints(0, 0);
    try (Win win = new Win(base, 8, 4, MPI.INFO_NULL, world)) {
      win.fence(0);
      win.accumulate(ints(7), 1, MPI.INT, other, 1, 1, MPI.INT, MPI.SUM);
      win.fence(0);
      assertEquals(7, base.get(JAVA_INT, 4));
    }
    try (Win win = new Win(MPI.INFO_NULL, world)) {
      win.attach(base, 8);
      long[] address = {MPI.getAddress(base)};
      world.sendRecvReplace(address, 1, MPI.LONG, other, 0, other, 0);
      win.fence(0);
      win.put(ints(3), 1, MPI.INT, other, address[0], 1, MPI.INT);
      win.fence(0);
      win.detach(base);
      assertEquals(3, base.get(JAVA_INT, 0));
    }
  }

  /** Only the pages that are touched take memory, unless the program has an argument. */
  private void pastTwoGibibytes(boolean whole) throws MPIException {
    Datatype ends = Datatype.createHVector(2, 1, HUGE - 1, MPI.BYTE);
    ends.commit();
    MemorySegment own;
    try (Win win = Win.allocate(HUGE, 1, MPI.INFO_NULL, world)) {
      own = win.getMemory().getSegment();
      assertEquals(HUGE, own.byteSize());
      own.set(JAVA_BYTE, HUGE - 1, (byte) (rank == 0 ? 42 : 0));
      win.fence(0);
      if (rank == 0 && whole) {
        win.put(own, HUGE, MPI.BYTE, 1, 0, HUGE, MPI.BYTE);
      } else if (rank == 0) {
        win.put(own, 1, ends, 1, 0, 1, ends);
      }
      MemorySegment shorter = own.asSlice(1);
      assertThrows(
          MPIException.class, () -> win.get(shorter, HUGE, MPI.BYTE, other, 0, HUGE, MPI.BYTE));
      win.fence(0);
      assertEquals(42, own.get(JAVA_BYTE, HUGE - 1));
      Status status = world.sendRecv(
          own, HUGE, MPI.BYTE, MPI.PROC_NULL, 0, own, HUGE, MPI.BYTE, MPI.PROC_NULL, 0);
      assertEquals(0, status.getCount(MPI.BYTE));
    }
    System.gc();
    assertEquals(0, own.get(JAVA_BYTE, HUGE - 1));
    ends.free();
  }

  public static void main(String[] args) throws Exception {
    MPI.Init(args);
    Segments test = new Segments();
    test.messages();
    test.unfitSegments();
    test.windowsOverSegments();
    test.pastTwoGibibytes(args.length > 0);
    MPI.Finalize();
  }
}
