import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import mpi.CartComm;
import mpi.Comm;
import mpi.Datatype;
import mpi.DistGraphNeighbors;
import mpi.DoubleComplex;
import mpi.DoubleInt;
import mpi.GraphComm;
import mpi.Intercomm;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Op;
import mpi.Request;
import mpi.ShiftParms;
import mpi.UserFunction;
import org.junit.jupiter.api.Test;

/** Collectives, reductions in Java, and the communicators they run on. */
class CollectivesTest extends Scenarios {
  private static final int[] ONES = sequence(RANKS, i -> 1);
  private static final int[] REVERSED = sequence(RANKS, i -> RANKS - 1 - i);

  @Test
  void rootedCallsIgnoreWhatOnlyTheRootUses() throws MPIException {
    int root = RANKS - 1;
    int[] all = RANK == root ? new int[RANKS] : null;
    COMM.gather(new int[] {RANK}, 1, INT, all, 1, RANK == root ? INT : null, root);
    int[] mine = new int[1];
    if (RANK == root) {
      COMM.scatterv(all, ONES, REVERSED, INT, mine, 1, INT, root);
    } else {
      COMM.scatterv(mine, 1, INT, root);
    }
    assertEquals(REVERSED[RANK], mine[0]);
    COMM.reduce(mine, 1, INT, MPI.MAX, root);
    IntBuffer result = RANK == root ? IntBuffer.wrap(mine).asReadOnlyBuffer() : ints(-1);
    COMM.bcast(result, 1, INT, root);
    assertEquals(RANKS - 1, result.get(0));
  }

  @Test
  void nonBlockingCallsOwnTheirCounts() throws MPIException {
    int[] counts = ONES.clone();
    IntBuffer got = MPI.newIntBuffer(RANKS);
    Request request = COMM.iAllToAllv(ints(sequence(RANKS, i -> 10 * RANK + i)), counts,
        sequence(RANKS, i -> i), INT, got, counts, REVERSED, INT);
    Arrays.fill(counts, -1);
    System.gc();
    request.waitFor();
    assertArrayEquals(sequence(RANKS, i -> 10 * REVERSED[i] + RANK), contents(got));
  }

  @Test
  void predefinedReductions() throws MPIException {
    byte[] signed = {(byte) (RANK == 0 ? -5 : 5)};
    COMM.allReduce(signed, 1, MPI.BYTE, MPI.MIN);
    assertEquals(-5, signed[0]);
    double[] complex = {1, 2};
    COMM.scan(complex, 1, MPI.DOUBLE_COMPLEX, MPI.SUM);
    assertEquals(2 * (RANK + 1), DoubleComplex.get(complex).getImag());
    ByteBuffer pairs = MPI.newByteBuffer(2 * MPI.doubleInt.getExtent());
    DoubleInt.Data second = MPI.doubleInt.getData(pairs, 1);
    second.putValue(RANK / 2.0);
    second.putIndex(RANK);
    COMM.allReduce(pairs, 2, MPI.DOUBLE_INT, MPI.MAXLOC);
    assertEquals(RANKS - 1, second.getIndex());
    int[] shares = sequence(RANKS, i -> i);
    COMM.reduceScatter(shares, ONES, INT, MPI.SUM);
    assertEquals(RANK * RANKS, shares[0]);
  }

  /** Joins decimal digits, so the order of the operands shows. */
  private static final class Join extends UserFunction {
    @Override
    public void call(Object inVec, Object inOutVec, int count, Datatype type) {
      int[] right = (int[]) inOutVec;
      for (int i = 0; i < count; i++) {
        right[i] = Integer.parseInt(((int[]) inVec)[i] + "" + right[i]);
      }
    }
  }

  @Test
  void userReductions() throws MPIException {
    int joined = IntStream.rangeClosed(1, RANKS).reduce(0, (a, b) -> 10 * a + b);
    Op op = new Op(new Join(), false);
    IntBuffer[] values = new IntBuffer[300];
    Request[] requests = new Request[values.length];
    for (int i = 0; i < values.length; i++) {
      values[i] = ints(RANK + 1);
      requests[i] = COMM.iAllReduce(values[i], 1, INT, op);
    }
    op.free();
    Request.waitAll(requests);
    for (IntBuffer value : values) {
      assertEquals(joined, value.get(0));
    }
  }

  @Test
  void userReductionThatThrows() throws MPIException {
    Op op = new Op(new Join(), false);
    MPIException failure =
        assertFails(MPI.ERR_OP, () -> Comm.reduceLocal(new int[] {1}, new int[] {-1}, 1, INT, op));
    assertInstanceOf(NumberFormatException.class, failure.getCause());
    int[] right = {2};
    Comm.reduceLocal(new int[] {1}, right, 1, INT, op);
    assertEquals(12, right[0]);
  }

  @Test
  void duplicatesKeepTheirClassAndAttributes() throws MPIException {
    CartComm ring = COMM.createCart(new int[] {RANKS}, new boolean[] {true}, false);
    int keyval = Comm.createKeyval();
    ring.setAttr(keyval, "kept");
    CartComm copy = ring.iDup();
    copy.getRequest().waitFor();
    assertEquals("kept", copy.getAttr(keyval));
    assertTrue(copy.getTopo().getPeriod(0));
    ShiftParms shift = copy.shift(0, 1);
    assertEquals(List.of(PREVIOUS, NEXT), List.of(shift.getRankSource(), shift.getRankDest()));
    int[] got = new int[2];
    assertFails(MPI.ERR_BUFFER, () -> copy.neighborAllGather(got, 1, INT, new int[1], 1, INT));
    copy.neighborAllGather(new int[] {RANK}, 1, INT, got, 1, INT);
    assertArrayEquals(new int[] {PREVIOUS, NEXT}, got);
    copy.free();
    ring.free();
    Comm.freeKeyval(keyval);
  }

  @Test
  void graphs() throws MPIException {
    GraphComm ring =
        COMM.createGraph(sequence(RANKS, i -> i + 1), sequence(RANKS, i -> (i + 1) % RANKS), false);
    assertArrayEquals(new int[] {NEXT}, ring.getNeighbors(RANK));
    assertEquals(RANKS, ring.getDims().getEdgeCount());
    ring.free();

    int[] seven = {7};
    ring = COMM.createDistGraphAdjacent(
        new int[] {PREVIOUS}, seven, new int[] {NEXT}, seven, MPI.INFO_NULL, false);
    DistGraphNeighbors edges = ring.getDistGraphNeighbors();
    assertTrue(edges.isWeighted());
    assertEquals(List.of(NEXT, 7), List.of(edges.getDestination(0), edges.getSourceWeight(0)));
    IntBuffer got = ints(-1);
    ring.iNeighborAllToAll(ints(RANK), 1, INT, got, 1, INT).waitFor();
    assertEquals(PREVIOUS, got.get(0));
    ring.free();

    ring = COMM.createDistGraph(
        new int[] {RANK}, new int[] {1}, new int[] {NEXT}, MPI.INFO_NULL, false);
    assertFalse(ring.getDistGraphNeighbors().isWeighted());
    assertEquals(PREVIOUS, ring.getDistGraphNeighbors().getSource(0));
    ring.free();
  }

  @Test
  void betweenTwoGroups() throws MPIException {
    assumeTrue(RANKS > 1);
    Intracomm half = COMM.split(RANK == 0 ? 0 : 1, 0);
    Intercomm bridge = COMM.createIntercomm(half, 0, RANK == 0 ? 1 : 0, 5);
    if (RANK == 0) {
      int[] others = new int[bridge.getRemoteSize()];
      bridge.gather(null, 0, null, others, 1, INT, MPI.ROOT);
      assertArrayEquals(sequence(RANKS - 1, i -> i + 1), others);
    } else {
      bridge.gather(new int[] {RANK}, 1, INT, null, 0, null, 0);
    }
    bridge.free();
    half.free();
  }
}
