import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import mpi.Info;
import mpi.Intercomm;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Win;
import org.junit.jupiter.api.Test;

/** Spawning, ports and names. It starts JVMs, so it runs apart from the other tests. */
class Processes extends Scenarios {
  private static final String JAVA =
      Path.of(System.getProperty("java.home"), "bin/java").toString();

  /** The class path lacks mpi.jar, which the launcher adds. */
  private static String[] child(String word) {
    String classes = System.getProperty("java.class.path").split(":")[0];
    return new String[] {"-XX:TieredStopAtLevel=1", "--enable-native-access=ALL-UNNAMED", "-cp",
        classes, "SpawnedChild", word};
  }

  /** Each child adds the length of its word to rank 0's window. */
  private static void assertChildrenAdd(int expected, Intercomm children) throws MPIException {
    Intracomm all = children.merge(false);
    try (Win win = new Win(ints(0), 1, 1, MPI.INFO_NULL, all)) {
      win.fence(0);
      win.fence(0);
      assertEquals(RANK == 0 ? expected : 0, win.getBuffer().getInt(0));
    }
    all.free();
    children.disconnect();
  }

  private static void assertJoins(Intercomm other) throws MPIException {
    int[] value = {RANK};
    other.sendRecvReplace(value, 1, INT, 0, 0, 0, 0);
    assertEquals(1 - RANK, value[0]);
    other.disconnect();
  }

  @Test
  void spawnedRanksShareAWindow() throws MPIException {
    assertTrue(Intercomm.getParent().isNull());
    int[] codes = RANK == 0 ? new int[] {-1, -1} : new int[] {-1};
    Intercomm children = RANK == 0 ? COMM.spawn(JAVA, child("a b"), 2, MPI.INFO_NULL, 0, codes)
                                   : COMM.spawn(null, null, 0, null, 0, codes);
    assertArrayEquals(new int[codes.length], codes);
    assertChildrenAdd(6, children);
  }

  @Test
  void severalCommandsGetTheirOwnArguments() throws MPIException {
    String[][] arguments = {child("x"), child("four")};
    Info[] hints = {MPI.INFO_NULL, MPI.INFO_NULL};
    Intercomm children = RANK == 1
        ? COMM.spawnMultiple(new String[] {JAVA, JAVA}, arguments, new int[] {1, 1}, hints, 1, null)
        : COMM.spawnMultiple(null, null, null, null, 1, null);
    assertChildrenAdd(5, children);
  }

  @Test
  void aProgramThatCannotStartGivesItsCause() throws MPIException {
    Intracomm alone = MPI.COMM_SELF.dup();
    alone.setErrhandler(MPI.ERRORS_RETURN);
    int[] codes = new int[1];
    assertFails(MPI.ERR_SPAWN, "no-such-program",
        () -> alone.spawn("no-such-program", null, 1, MPI.INFO_NULL, 0, codes));
    assertEquals(MPI.ERR_SPAWN, MPI.getErrorClass(codes[0]));
    assertFails(
        MPI.ERR_ARG, "2 are needed", () -> alone.spawn(JAVA, null, 2, MPI.INFO_NULL, 0, codes));
    Info[] hints = {MPI.INFO_NULL, MPI.INFO_NULL};
    assertFails(MPI.ERR_ARG, "commands",
        () -> alone.spawnMultiple(new String[] {JAVA}, null, new int[] {1, 1}, hints, 0, null));
    alone.free();
  }

  @Test
  void aPublishedPortIsFound() throws MPIException {
    long[] job = {ProcessHandle.current().pid()};
    COMM.bcast(job, 1, MPI.LONG, 0);
    String service = "java-" + job[0];
    if (RANK == 0) {
      String port = Intracomm.openPort();
      Intracomm.publishName(service, port);
      COMM.barrier();
      assertJoins(MPI.COMM_SELF.accept(port, 0));
      Intracomm.unpublishName(service, port);
      Intracomm.closePort(port);
    } else {
      COMM.barrier();
      assertJoins(MPI.COMM_SELF.connect(Intracomm.lookupName(service), 0));
    }
    COMM.barrier();
    MPI.COMM_SELF.setErrhandler(MPI.ERRORS_RETURN);
    assertFails(MPI.ERR_NAME, service, () -> Intracomm.lookupName(service));
    MPI.COMM_SELF.setErrhandler(MPI.ERRORS_ARE_FATAL);
  }

  @Test
  void aSocketJoinsTwoProcesses() throws MPIException, IOException {
    InetAddress loopback = InetAddress.getLoopbackAddress();
    try (ServerSocketChannel server = ServerSocketChannel.open()) {
      int[] port = {server.bind(new InetSocketAddress(loopback, 0)).socket().getLocalPort()};
      COMM.bcast(port, 1, INT, 0);
      SocketChannel channel = RANK == 0
          ? server.accept()
          : SocketChannel.open(new InetSocketAddress(loopback, port[0]));
      assertJoins(Intercomm.join(channel));
      channel.close();
      assertFails(MPI.ERR_ARG, "connected", () -> Intercomm.join(channel));
    }
  }
}
