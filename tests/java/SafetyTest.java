import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.IntBuffer;
import java.util.Arrays;
import java.util.List;
import mpi.Comm;
import mpi.Datatype;
import mpi.Freeable;
import mpi.Group;
import mpi.Info;
import mpi.MPI;
import mpi.MPIException;
import mpi.Op;
import mpi.Request;
import mpi.UserFunction;
import mpi.Win;
import org.junit.jupiter.api.Test;

/** Mistakes throw, whatever the error handler, and never reach the library. */
class SafetyTest extends Scenarios {
  @Test
  void unfitOneSidedBuffers() throws MPIException {
    Window w = new Window(Flavor.CREATE, 8, 4);
    Win win = w.win;
    IntBuffer readOnly = ints(5).asReadOnlyBuffer();
    Datatype strided = committed(Datatype.createVector(2, 1, 3, INT));
    Datatype huge = committed(Datatype.createResized(INT, 0, 1L << 60));
    win.fence(0);
    assertFails(MPI.ERR_BUFFER, "holds 4 bytes, but the transfer spans bytes 0 to 8",
        () -> win.put(ints(1), 2, INT, NEXT, 0, 2, INT));
    assertFails(MPI.ERR_BUFFER, () -> win.get(ints(1, 2, 3), 1, strided, NEXT, 0, 2, INT));
    assertFails(MPI.ERR_BUFFER, () -> win.put(ints(1), 17, huge, NEXT, 0, 17, INT));
    assertFails(MPI.ERR_BUFFER, () -> win.fetchAndOp(ints(1), ints(1), MPI.LONG, NEXT, 0, MPI.SUM));
    assertFails(MPI.ERR_BUFFER, () -> win.compareAndSwap(ints(1), ints(), ints(1), INT, NEXT, 0));
    assertFails(MPI.ERR_BUFFER, "holds 4", () -> win.put(new int[1], 2, INT, NEXT, 0, 2, INT));
    assertFails(MPI.ERR_BUFFER, "read-only", () -> w.get(readOnly, NEXT, 0));
    assertFails(MPI.ERR_BUFFER, "null", () -> win.rGet(null, 1, INT, NEXT, 0, 1, INT));
    assertFails(MPI.ERR_BUFFER, () -> new Win(readOnly, 1, 1, MPI.INFO_NULL, COMM));
    assertFails(MPI.ERR_BUFFER, () -> new Win(IntBuffer.allocate(1), 1, 1, MPI.INFO_NULL, COMM));
    assertFails(MPI.ERR_BUFFER, () -> win.attach(ints(1), 2));
    w.put(readOnly, NEXT, 1);
    win.fence(0);
    assertArrayEquals(sequence(8, i -> i == 1 ? 5 : 0), contents(w.ints));
    strided.free();
    huge.free();
    w.close();
  }

  @Test
  void unfitMessageBuffers() {
    int[] ones = sequence(RANKS, i -> 1);
    int[] places = sequence(RANKS, i -> i + 1);
    int[] one = {1};
    assertFails(MPI.ERR_BUFFER, () -> COMM.send(one, 2, INT, NEXT, 0));
    assertFails(MPI.ERR_BUFFER, () -> COMM.recv(MPI.slice(new int[2], 1), 2, INT, NEXT, 0));
    assertFails(MPI.ERR_BUFFER, "String", () -> COMM.send("text", 1, MPI.CHAR, NEXT, 0));
    assertFails(MPI.ERR_BUFFER, "int[][]", () -> COMM.bcast(new int[2][2], 1, INT, 0));
    assertFails(MPI.ERR_BUFFER, () -> COMM.iRecv(IntBuffer.wrap(one), 1, INT, NEXT, 0));
    assertFails(
        MPI.ERR_BUFFER, () -> COMM.recv(IntBuffer.wrap(one).asReadOnlyBuffer(), 1, INT, 0, 0));
    assertFails(MPI.ERR_BUFFER, () -> COMM.allGather(one, 1, INT, new int[RANKS - 1], 1, INT));
    assertFails(MPI.ERR_BUFFER, () -> COMM.allGatherv(new int[RANKS], ones, places, INT));
    assertFails(MPI.ERR_BUFFER, () -> COMM.gather(one, 1, INT, null, 1, INT, RANK));
    assertFails(MPI.ERR_BUFFER, () -> COMM.reduceScatter(new int[RANKS - 1], ones, INT, MPI.SUM));
    assertFails(MPI.ERR_ARG, () -> COMM.allGatherv(new int[99], new int[RANKS - 1], places, INT));
    assertFails(MPI.ERR_COUNT, () -> COMM.allReduce(one, -1, INT, MPI.SUM));
    assertFails(MPI.ERR_TRUNCATE, () -> COMM.pack(one, 1, INT, new byte[7], 4));
    assertFails(MPI.ERR_TRUNCATE, () -> COMM.unpack(new byte[3], 0, one, 1, INT));
  }

  @Test
  void negativeDisplacementsStayInsideTheirBuffer() throws MPIException {
    Datatype backwards = committed(Datatype.createVector(3, 1, -1, INT));
    int[] values = {1, 2, 3};
    int[] got = new int[3];
    Comm self = MPI.COMM_SELF;
    for (IntBuffer whole : List.of(ints(values), IntBuffer.wrap(values))) {
      self.sendRecv(MPI.slice(whole, 2), 1, backwards, 0, 0, got, 3, INT, 0, 0);
      assertArrayEquals(new int[] {3, 2, 1}, got);
      assertFails(MPI.ERR_BUFFER, () -> self.send(MPI.slice(whole, 1), 1, backwards, 0, 0));
    }
    backwards.free();
  }

  @Test
  void nullsAndFreedHandles() throws MPIException {
    Win win = Win.allocate(4, 4, MPI.INFO_NULL, COMM);
    Comm comm = COMM.dup();
    Group group = COMM.getGroup();
    Datatype type = INT.dup();
    Info info = new Info();
    Op op = new Op(new UserFunction() {}, true);
    for (Freeable object : List.of(win, comm, group, type, info, op)) {
      object.free();
      assertThrows(MPIException.class, object::free);
    }
    win.close();
    assertFails(MPI.ERR_WIN, "freed", () -> win.put(ints(1), 1, INT, 0, 0, 1, INT));
    assertFails(MPI.ERR_WIN, win::getBuffer);
    assertFails(MPI.ERR_COMM, comm::barrier);
    assertFails(MPI.ERR_GROUP, () -> COMM.create(group));
    assertFails(MPI.ERR_TYPE, () -> COMM.send(ints(1), 1, type, NEXT, 0));
    assertFails(MPI.ERR_INFO, () -> COMM.dupWithInfo(info));
    assertFails(MPI.ERR_OP, () -> COMM.allReduce(new int[1], 1, INT, op));
    assertFails(MPI.ERR_ARG, "op is null", () -> COMM.allReduce(new int[1], 1, INT, null));
    assertFails(MPI.ERR_ARG, () -> new Win(MPI.INFO_NULL, null));
    assertFails(MPI.ERR_ARG, () -> Request.waitAll(new Request[1]));
    assertFails(MPI.ERR_ARG, () -> Datatype.createIndexed(new int[2], new int[1], INT));
    assertFails(MPI.ERR_ARG, "NUL", () -> COMM.setName("a\0b"));
    assertFails(MPI.ERR_OTHER, "already", () -> MPI.Init(null));
    assertThrows(IllegalArgumentException.class, () -> MPI.newLongBuffer(1 << 28));
    assertThrows(IllegalArgumentException.class, () -> MPI.newIntBuffer(-1));
  }

  @Test
  void oneRequestTwiceInAnArray() throws MPIException {
    Request request = COMM.iBarrier();
    assertFails(MPI.ERR_REQUEST, () -> Request.waitAll(new Request[] {request, request}));
    Request.waitAll(new Request[] {MPI.REQUEST_NULL, request, MPI.REQUEST_NULL});
    assertTrue(request.isNull());
  }

  @Test
  void extensionsThrowOnAnotherLibrary() throws MPIException {
    assumeTrue(!MPI.getLibVersion().startsWith("Transom"));
    try (Win win = new Win(MPI.INFO_NULL, COMM)) {
      assertFails(MPI.ERR_UNSUPPORTED_OPERATION, "not Transom", () -> win.getNumNotify(0));
    }
  }

  /** The JVM finds a null in compiled code through its own SIGSEGV handler. */
  @Test
  void signalHandlersAreTheJvms() {
    int[][] rows = new int[100_000][];
    Arrays.fill(rows, 0, rows.length - 1, new int[1]);
    for (int round = 0; round < 5; round++) {
      assertThrows(NullPointerException.class, () -> Arrays.stream(rows).mapToInt(r -> r[0]).sum());
    }
  }
}
