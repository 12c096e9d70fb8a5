import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.util.ArrayList;
import java.util.List;
import mpi.CartComm;
import mpi.Comm;
import mpi.Contents;
import mpi.Datatype;
import mpi.Grequest;
import mpi.Group;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Prequest;
import mpi.Request;
import mpi.Session;
import mpi.Status;
import org.junit.jupiter.api.Test;

/** Calls of MPI 4 and 5, and others that Open MPI's package lacks. */
class LaterCallsTest extends Scenarios {
  @Test
  void persistentCollectivesKeepTheirArguments() throws MPIException {
    IntBuffer sum = ints(0);
    IntBuffer all = MPI.newIntBuffer(RANKS);
    IntBuffer own = ints(0);
    Prequest[] requests = {COMM.allReduceInit(sum, 1, INT, MPI.SUM, MPI.INFO_NULL),
        COMM.allGathervInit(own, 1, INT, all, sequence(RANKS, i -> 1),
            sequence(RANKS, i -> RANKS - 1 - i), INT, MPI.INFO_NULL)};
    for (int round = 1; round <= 3; round++) {
      int step = round;
      System.gc();
      sum.put(0, round);
      own.put(0, round + RANK);
      Prequest.startAll(requests);
      Request.waitAll(requests);
      assertEquals(round * RANKS, sum.get(0));
      assertArrayEquals(sequence(RANKS, i -> step + RANKS - 1 - i), contents(all));
    }
    requests[0].free();
    requests[1].free();
    assertFails(
        MPI.ERR_BUFFER, () -> COMM.gatherInit(own, 1, INT, ints(), 1, INT, RANK, MPI.INFO_NULL));
    assertFails(MPI.ERR_BUFFER, "heap", () -> COMM.bcastInit(new int[1], 1, INT, 0, MPI.INFO_NULL));
  }

  @Test
  void partitionedMessages() throws MPIException {
    IntBuffer got = MPI.newIntBuffer(4);
    Prequest send = COMM.pSendInit(ints(1, 2, 3, RANK), 2, 2, INT, NEXT, 0, MPI.INFO_NULL);
    Prequest receive = COMM.pRecvInit(got, 2, 2, INT, PREVIOUS, 0, MPI.INFO_NULL);
    assertFails(MPI.ERR_BUFFER, () -> COMM.pRecvInit(got, 3, 2, INT, PREVIOUS, 0, MPI.INFO_NULL));
    receive.start();
    send.start();
    send.ready(1);
    send.readyList(new int[] {0});
    Request.waitAll(new Request[] {send, receive});
    assertTrue(receive.hasArrived(1));
    assertArrayEquals(new int[] {1, 2, 3, PREVIOUS}, contents(got));
    send.free();
    receive.free();
  }

  @Test
  void neighbourBlocksOfSeveralTypes() throws MPIException {
    CartComm ring = COMM.createCart(new int[] {RANKS}, new boolean[] {false}, false);
    int[] got = {-1, -1};
    int[] ones = {1, 1};
    long[] places = {0, 4};
    Datatype[] types = {INT, INT};
    ring.neighborAllToAllw(new int[] {RANK, RANK}, ones, places, types, got, ones, places, types);
    assertArrayEquals(new int[] {RANK - 1, RANK + 1 < RANKS ? RANK + 1 : -1}, got);
    ring.free();
  }

  @Test
  void sessionsMakeCommunicators() throws MPIException {
    Session session = new Session(MPI.INFO_NULL, MPI.ERRORS_RETURN);
    List<String> sets = new ArrayList<>();
    for (int i = 0; i < session.getNumPsets(MPI.INFO_NULL); i++) {
      sets.add(session.getNthPset(MPI.INFO_NULL, i));
    }
    assertTrue(sets.contains("mpi://WORLD"), sets.toString());
    Group group = session.getGroup("mpi://WORLD");
    Intracomm comm = Intracomm.createFromGroup(group, "test", MPI.INFO_NULL, MPI.ERRORS_RETURN);
    int[] count = {1};
    comm.allReduce(count, 1, INT, MPI.SUM);
    assertEquals(RANKS, count[0]);
    comm.free();
    group.free();
    session.free();
    assertFails(MPI.ERR_SESSION, session::getInfo);
  }

  @Test
  void aCommunicatorKeepsItsSendBuffer() throws MPIException {
    Comm comm = COMM.dup();
    int[] got = new int[1];
    ByteBuffer space = ByteBuffer.allocateDirect(4096);
    WeakReference<Object> watched = new WeakReference<>(space);
    comm.attachBuffer(space, 4096);
    space = null;
    System.gc();
    assertFalse(watched.refersTo(null));
    comm.bSend(new int[] {RANK}, 1, INT, NEXT, 0);
    comm.recv(got, 1, INT, PREVIOUS, 0);
    assertEquals(PREVIOUS, got[0]);
    comm.detachBuffer();
    System.gc();
    assertTrue(watched.refersTo(null));
    assertFails(MPI.ERR_BUFFER, () -> comm.attachBuffer(MPI.newByteBuffer(8), 4096));
    comm.free();
  }

  @Test
  void typesTellWhatTheyAreMadeOf() throws MPIException {
    Datatype type = Datatype.createHIndexedBlock(2, new long[] {8, 24}, INT);
    Contents contents = type.getContents();
    assertEquals(MPI.COMBINER_HINDEXED_BLOCK, type.getEnvelope().getCombiner());
    assertEquals(2, contents.getAddressCount());
    assertEquals(24, contents.getAddress(1));
    assertSame(INT, contents.getDatatype(0));
    assertEquals(List.of(2, 6, 4), List.of(type.getLb(), type.getExtent(), type.getSize()));
    assertEquals(24, type.getByteExtent().getExtent());
    type.free();
  }

  @Test
  void externalPackingIsBigEndian() throws MPIException {
    byte[] message = new byte[9];
    int[] got = new int[2];
    assertEquals(9, INT.packExternal("external32", new int[] {1, 258}, 2, message, 1));
    assertArrayEquals(new byte[] {0, 0, 0, 0, 1, 0, 0, 1, 2}, message);
    assertEquals(9, INT.unpackExternal("external32", message, 1, got, 2));
    assertArrayEquals(new int[] {1, 258}, got);
    assertFails(MPI.ERR_TRUNCATE, () -> INT.packExternal("external32", got, 2, message, 2));
  }

  @Test
  void generalizedRequestsCallBack() throws Exception {
    List<String> calls = new ArrayList<>();
    Grequest request = new Grequest() {
      @Override
      protected void onQuery(Status status) throws MPIException {
        status.setElements(INT, 3);
      }

      @Override
      protected void onCancel(boolean isComplete) {
        calls.add("cancel " + isComplete);
      }

      @Override
      protected void onFree() {
        calls.add("free");
      }
    };
    assertFalse(request.test());
    request.cancel();
    runThreads(1, thread -> request.complete());
    assertEquals(3, request.waitStatus().getCount(INT));
    assertEquals(List.of("cancel false", "free"), calls);
  }
}
