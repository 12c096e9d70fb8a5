import static org.junit.jupiter.api.Assertions.assertEquals;

import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.util.List;
import mpi.Comm;
import mpi.Datatype;
import mpi.MPI;
import mpi.MPIException;
import mpi.Win;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;

/** Nothing computes with values whose bytes are in the other order. */
class ByteOrderTest extends Scenarios {
  private static ByteBuffer swapped(int bytes) {
    boolean isBig = ByteOrder.nativeOrder() == ByteOrder.BIG_ENDIAN;
    return ByteBuffer.allocateDirect(bytes).order(
        isBig ? ByteOrder.LITTLE_ENDIAN : ByteOrder.BIG_ENDIAN);
  }

  private static void assertRefused(Executable call) {
    assertFails(MPI.ERR_BUFFER, "byte order", call);
  }

  @Test
  void reductionsRefuseEveryKindOfSwappedBuffer() throws MPIException {
    ByteBuffer bytes = swapped(8 * RANKS);
    IntBuffer good = MPI.newIntBuffer(2 * RANKS);
    int[] ones = sequence(RANKS, i -> 1);
    Datatype struct =
        committed(Datatype.createStruct(new int[] {1}, new int[] {0}, new Datatype[] {INT}));
    for (Buffer bad :
        List.of(bytes, bytes.asCharBuffer(), bytes.asShortBuffer(), bytes.asIntBuffer(),
            bytes.asLongBuffer(), bytes.asFloatBuffer(), bytes.asDoubleBuffer())) {
      assertRefused(() -> COMM.allReduce(bad, 1, INT, MPI.SUM));
      assertRefused(() -> COMM.allReduce(good, bad, 1, INT, MPI.MAX));
      assertRefused(() -> COMM.iAllReduce(bad, good, 1, MPI.INT2, MPI.MAXLOC));
      assertRefused(() -> COMM.reduce(bad, good, 1, struct, MPI.SUM, 0));
      assertRefused(() -> COMM.scan(bad, 1, INT, MPI.SUM));
      assertRefused(() -> COMM.iExScan(bad, good, 1, INT, MPI.SUM));
      assertRefused(() -> COMM.reduceScatter(bad, good, ones, INT, MPI.SUM));
      assertRefused(() -> COMM.reduceScatterBlock(good, bad, 1, INT, MPI.SUM));
      assertRefused(() -> Comm.reduceLocal(bad, good, 1, INT, MPI.SUM));
    }
    ByteBuffer onHeap = ByteBuffer.allocate(4).order(bytes.order());
    assertRefused(() -> COMM.allReduce(onHeap, 1, INT, MPI.SUM));
    struct.free();
  }

  @Test
  void atomicsRefuseSwappedOrigins() throws MPIException {
    Window w = new Window(Flavor.ALLOCATE, 1, 4);
    Win win = w.win;
    IntBuffer bad = swapped(4).asIntBuffer().put(0, 200);
    IntBuffer good = ints(200);
    win.lockAll(0);
    assertRefused(() -> win.accumulate(bad, 1, INT, 0, 0, 1, INT, MPI.SUM));
    assertRefused(() -> win.rAccumulate(bad, 1, INT, 0, 0, 1, INT, MPI.SUM));
    assertRefused(() -> win.getAccumulate(good, 1, INT, bad, 1, INT, 0, 0, 1, INT, MPI.SUM));
    assertRefused(() -> win.fetchAndOp(null, bad, INT, 0, 0, MPI.NO_OP));
    assertRefused(() -> win.compareAndSwap(good, bad, ints(0), INT, 0, 0));
    assertRefused(() -> win.accumulateNotify(bad, 1, INT, 0, 0, 1, INT, MPI.SUM, 0));
    w.settle();
    assertEquals(0, w.ints.get(0));
    win.unlockAll();
    w.close();
  }

  @Test
  void oneSwappedPartBarsAtomicsFromEveryRank() throws MPIException {
    ByteBuffer base = RANK == 0 ? swapped(16) : MPI.newByteBuffer(16);
    LongBuffer good = MPI.newLongBuffer(1).put(0, 200);
    try (Win win = new Win(base, 16, 1, MPI.INFO_NULL, COMM)) {
      win.fence(0);
      assertRefused(() -> win.accumulate(good, 1, MPI.LONG, 0, 0, 1, MPI.LONG, MPI.SUM));
      assertRefused(() -> win.fetchAndOp(null, good, MPI.LONG, 0, 0, MPI.NO_OP));
      win.accumulate(swapped(1).put(0, (byte) 3), 1, MPI.BYTE, 0, 8, 1, MPI.BYTE, MPI.SUM);
      if (RANK == RANKS - 1) {
        win.put(swapped(8).putLong(0, 200), 1, MPI.LONG, 0, 0, 1, MPI.LONG);
      }
      win.fence(0);
      assertEquals(RANK == 0 ? 200 : 0, base.getLong(0));
      assertEquals(RANK == 0 ? 3 * RANKS : 0, base.get(8));
    }
    try (Win win = new Win(MPI.INFO_NULL, COMM)) {
      assertRefused(() -> win.attach(swapped(8), 8));
    }
  }
}
