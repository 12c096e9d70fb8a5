import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import mpi.Comm;
import mpi.Datatype;
import mpi.MPI;
import mpi.MPIException;
import mpi.Message;
import mpi.Prequest;
import mpi.Request;
import mpi.Status;
import mpi.Struct;
import org.junit.jupiter.api.Test;

/** Point-to-point calls on arrays and buffers. */
class MessagesTest extends Scenarios {
  private static final Comm SELF = MPI.COMM_SELF;

  @Test
  void arraysOfEveryType() throws MPIException {
    Object[] sent = {new boolean[] {true, false}, new byte[] {-1, 2}, new char[] {'a', '\uffff'},
        new short[] {-3, 4}, new int[] {5, -6}, new long[] {1L << 40, -8}, new float[] {.5f, -0f},
        new double[] {Double.NaN, 1e300}};
    Object[] got = {new boolean[2], new byte[2], new char[2], new short[2], new int[2], new long[2],
        new float[2], new double[2]};
    Datatype[] types = {
        MPI.BOOLEAN, MPI.BYTE, MPI.CHAR, MPI.SHORT, INT, MPI.LONG, MPI.FLOAT, MPI.DOUBLE};
    for (int i = 0; i < types.length; i++) {
      Status status =
          COMM.sendRecv(sent[i], 2, types[i], NEXT, i, got[i], 2, types[i], PREVIOUS, i);
      assertEquals(2, status.getCount(types[i]));
      assertEquals(PREVIOUS, status.getSource());
    }
    assertArrayEquals(sent, got);
  }

  @Test
  void shortMessageLeavesTheRest() throws MPIException {
    int[] got = {9, 9, 9, 9, 9};
    IntBuffer readOnly = MPI.slice(new int[] {0, 1, 2}, 1).asReadOnlyBuffer();
    SELF.sendRecv(readOnly, 2, INT, 0, 0, MPI.slice(got, 1), 4, INT, 0, 0);
    assertArrayEquals(new int[] {9, 1, 2, 9, 9}, got);
    SELF.recv(got, 5, INT, MPI.PROC_NULL, 0);
    assertArrayEquals(new int[] {9, 1, 2, 9, 9}, got);
  }

  @Test
  void stridedReceiveLeavesGapsToOtherThreads() throws Exception {
    Datatype evens = committed(Datatype.createVector(2, 1, 2, INT));
    int[] got = new int[3];
    ExecutorService thread = Executors.newSingleThreadExecutor();
    Future<Status> receive =
        thread.submit(() -> SELF.sendRecv(new int[1], 1, INT, 0, 1, got, 1, evens, 0, 2));
    SELF.recv(new int[1], 1, INT, 0, 1);
    got[1] = 5;
    SELF.send(new int[] {4, 6}, 2, INT, 0, 2);
    receive.get();
    thread.shutdown();
    assertArrayEquals(new int[] {4, 5, 6}, got);
    evens.free();
  }

  @Test
  void completionOfSeveral() throws MPIException {
    IntBuffer got = MPI.newIntBuffer(3);
    Request[] requests = new Request[3];
    for (int i = 0; i < 3; i++) {
      requests[i] = SELF.iRecv(MPI.slice(got, i), 1, INT, 0, i);
    }
    assertNull(Request.testAnyStatus(requests));
    assertFalse(Request.testAll(requests));
    assertArrayEquals(new int[0], Request.testSome(requests));
    SELF.send(new int[] {11}, 1, INT, 0, 1);
    assertEquals(1, Request.waitAny(requests));
    SELF.send(new int[] {12}, 1, INT, 0, 2);
    Status[] some = Request.waitSomeStatus(requests);
    assertEquals(List.of(1, 2, 2), List.of(some.length, some[0].getIndex(), some[0].getTag()));
    requests[0].cancel();
    assertTrue(Request.waitAllStatus(requests)[0].isCancelled());
    assertNull(Request.waitSome(requests));
    assertEquals(ints(0, 11, 12), got);
  }

  @Test
  void persistentRequests() throws MPIException {
    IntBuffer out = ints(0);
    IntBuffer in = ints(0);
    Prequest[] both = {COMM.recvInit(in, 1, INT, PREVIOUS, 0), COMM.sendInit(out, 1, INT, NEXT, 0)};
    for (int round = 0; round < 3; round++) {
      out.put(0, 10 * round + RANK);
      Prequest.startAll(both);
      Request.waitAll(both);
      assertEquals(10 * round + PREVIOUS, in.get(0));
    }
    both[0].free();
    both[1].free();
    assertFails(MPI.ERR_REQUEST, both[0] ::start);
  }

  @Test
  void bufferedSendAndMatchedProbe() throws MPIException {
    byte[] space = new byte[1000];
    SELF.bSend(new int[] {1}, 1, INT, 0, 0);
    assertEquals(1, SELF.recv(new int[1], 1, INT, 0, 0).getCount(INT));
    MPI.attachBuffer(space);
    COMM.bSend(new int[] {RANK, 8}, 2, INT, NEXT, 3);
    Message message = new Message();
    int[] got = new int[message.mProbe(MPI.ANY_SOURCE, 3, COMM).getCount(INT)];
    message.mRecv(got, got.length, INT);
    assertArrayEquals(new int[] {PREVIOUS, 8}, got);
    assertNull(message.imProbe(0, 77, COMM));
    assertTrue(message.isNull());
    assertSame(space, MPI.detachBuffer());
  }

  private static final class Particle extends Struct {
    final int charge = addShort();
    final int place = setOffset(8).addDouble(2);

    @Override
    protected View newData() {
      return new View();
    }

    final class View extends Struct.Data {
      void set(short value, double y) {
        putShort(charge, value);
        putDouble(place, 1, y);
      }

      double product() {
        return getShort(charge) * getDouble(place, 1);
      }
    }
  }

  @Test
  void structsAndPacking() throws MPIException {
    Particle particle = new Particle();
    assertEquals(24, particle.getExtent());
    byte[] sent = new byte[48];
    particle.<Particle.View>getData(sent, 1).set((short) -2, 1.25);
    byte[] packed = new byte[4 + COMM.packSize(2, particle.getType())];
    int end = COMM.pack(sent, 2, particle.getType(), packed, COMM.pack(ints(7), 1, INT, packed, 0));
    ByteBuffer got = MPI.newByteBuffer(48);
    assertEquals(end, COMM.unpack(packed, 4, got, 2, particle.getType()));
    assertEquals(-2.5, particle.<Particle.View>getData(got, 1).product());
    particle.getType().free();
  }

  @Test
  void datatypesMeasureInBaseElements() throws MPIException {
    Datatype type = Datatype.createHVector(3, 2, 16, INT);
    assertEquals(List.of(6, 10, 0), List.of(type.getSize(), type.getExtent(), type.getLb()));
    assertEquals(List.of(12, 16), List.of(MPI.DOUBLE_INT.getSize(), MPI.DOUBLE_INT.getExtent()));
    type.free();
  }
}
