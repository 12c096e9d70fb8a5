import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import mpi.Comm;
import mpi.Datatype;
import mpi.MPI;
import mpi.MPIException;
import mpi.Request;
import mpi.Status;
import mpi.Win;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What the collector may take, and when. */
class LifetimesTest extends Scenarios {
  private final List<WeakReference<Object>> watched = new ArrayList<>();

  private <T> T watch(T object) {
    watched.add(new WeakReference<>(object));
    return object;
  }

  private long survivors() {
    System.gc();
    return watched.stream().filter(reference -> !reference.refersTo(null)).count();
  }

  @Test
  void recycledMemoryIsZero() throws InterruptedException {
    int count = 1 << 18;
    for (int round = 0; round < 5; round++) {
      IntBuffer buffer = MPI.newIntBuffer(count);
      assertArrayEquals(new int[count], contents(buffer));
      buffer.put(0, sequence(count, i -> 7));
      buffer = null;
      System.gc();
      Thread.sleep(5); // Lets the cleaner return the memory.
    }
  }

  @Test
  void originsLiveUntilTheyComplete() throws MPIException {
    int count = 1500;
    Window w = new Window(Flavor.CREATE_JVM, count, 4);
    w.win.fence(0);
    for (int i = 0; i < count; i++) {
      w.put(watch(ints(i + RANK)), NEXT, i);
    }
    assertEquals(count, survivors());
    w.win.fence(0);
    assertEquals(0, survivors());
    assertArrayEquals(sequence(count, i -> i + PREVIOUS), contents(w.ints));
    w.close();
  }

  @Test
  void originsDoNotPileUpUnderLocks() throws MPIException {
    Window w = new Window(Flavor.ALLOCATE, 1, 4);
    for (int i = 0; i < 20; i++) {
      w.win.lock(MPI.LOCK_SHARED, NEXT, 0);
      for (int j = 0; j < 150; j++) {
        w.get(watch(ints(0)), NEXT, 0);
      }
      w.win.unlock(NEXT);
    }
    assertTrue(survivors() < 1200);
    w.close();
    assertEquals(0, survivors());
  }

  @Test
  void windowsKeepTheirMemory() throws MPIException {
    Win created = new Win(watch(MPI.newIntBuffer(1)), 1, 1, MPI.INFO_NULL, COMM);
    Win dynamic = new Win(MPI.INFO_NULL, COMM);
    dynamic.attach(watch(MPI.newIntBuffer(1)), 1);
    assertEquals(2, survivors());
    created.free();
    dynamic.free();
    assertEquals(0, survivors());
  }

  @Test
  void droppedAndFreedRequestsKeepTheirBuffers() throws MPIException {
    Comm self = MPI.COMM_SELF;
    watch(self.iRecv(watch(MPI.newIntBuffer(1)), 1, INT, 0, 1));
    self.iRecv(watch(MPI.newIntBuffer(1)), 1, INT, 0, 2).free();
    assertEquals(3, survivors());
    self.send(new int[] {1}, 1, INT, 0, 1);
    self.send(new int[] {2}, 1, INT, 0, 2);
    ((Request) watched.get(1).get()).waitFor();
    // Freed requests are looked at again as more of them come.
    for (int i = 0; i < 40; i++) {
      self.iRecv(ints(0), 1, INT, 0, 3).free();
      self.send(new int[] {3}, 1, INT, 0, 3);
    }
    assertEquals(0, survivors());
  }

  @ParameterizedTest
  @EnumSource(value = Flavor.class, names = {"ALLOCATE", "SHARED"})
  void viewsOutliveTheirWindow(Flavor flavor) throws MPIException {
    int size = 1 << 20;
    Window w = new Window(flavor, size, 1);
    IntBuffer view =
        w.win.sharedQuery(flavor == Flavor.SHARED ? NEXT : RANK).getBuffer().asIntBuffer();
    w.close();
    w = new Window(flavor, size, 1);
    System.gc();
    view.put(0, sequence(size / 4, i -> 7));
    COMM.barrier();
    assertEquals(7, view.get(size / 4 - 1));
    assertEquals(ByteBuffer.allocate(size), w.bytes);
    w.close();
  }

  private static long residentKiB() throws IOException {
    for (String line : Files.readAllLines(Path.of("/proc/self/status"))) {
      if (line.startsWith("VmRSS:")) {
        return Long.parseLong(line.replaceAll("\\D", ""));
      }
    }
    throw new IOException("no VmRSS in /proc/self/status");
  }

  @Test
  void unreachableBuffersGoBack() throws IOException {
    assumeTrue(RANK == 0);
    long before = residentKiB();
    for (int i = 0; i < 20; i++) {
      ByteBuffer buffer = MPI.newByteBuffer(40 << 20);
      assertEquals(0, buffer.get(i));
      buffer.put(i + 1, (byte) 1);
    }
    assertTrue(residentKiB() - before < 500 << 10);
  }

  @Test
  void blockedCallLetsTheCollectorRun() throws Exception {
    int[] got = new int[1];
    ExecutorService thread = Executors.newSingleThreadExecutor();
    Future<Status> receive = thread.submit(() -> MPI.COMM_SELF.recv(got, 1, INT, 0, 9));
    Thread.sleep(50);
    watch(new Object());
    assertEquals(0, survivors());
    MPI.COMM_SELF.send(new int[] {4}, 1, INT, 0, 9);
    assertEquals(9, receive.get().getTag());
    assertEquals(4, got[0]);
    thread.shutdown();
  }

  @Test
  void threadsShareAWindow() throws Exception {
    int rounds = 600;
    Window w = new Window(Flavor.ALLOCATE, 1, 4);
    w.win.lockAll(0);
    Callable<Void> adder = () -> {
      for (int i = 0; i < rounds; i++) {
        w.accumulate(1, 0, 0, MPI.SUM);
        if (i % 50 == 0) {
          w.win.flush(0);
        }
      }
      return null;
    };
    ExecutorService threads = Executors.newFixedThreadPool(3);
    for (Future<Void> done : threads.invokeAll(List.of(adder, adder, adder))) {
      done.get();
    }
    threads.shutdown();
    w.settle();
    assertEquals(RANK == 0 ? 3 * rounds * RANKS : 0, w.ints.get(0));
    w.win.unlockAll();
    w.close();
  }

  @Test
  void oneSidedCallsAllocateNothing() throws MPIException {
    // Later JDKs need the optimising compiler for it, which these short runs turn off.
    assumeTrue(Runtime.version().feature() < 24);
    var threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
    Window w = new Window(Flavor.ALLOCATE, 8, 4);
    IntBuffer a = ints(1, 1, 1);
    IntBuffer b = ints(0);
    Datatype gap = committed(Datatype.createVector(2, 1, 2, INT));
    w.win.lockAll(0);
    long least = Long.MAX_VALUE;
    // The first rounds link the calls, and the JVM may do work of its own in any one.
    for (int round = 0; round < 20; round++) {
      long before = threads.getCurrentThreadAllocatedBytes();
      for (int i = 0; i < 20; i++) {
        w.win.put(a, 1, gap, RANK, 0, 2, INT);
        w.win.get(b, 1, INT, RANK, 2, 1, INT);
        w.win.flush(RANK);
        w.win.accumulate(a, 1, INT, RANK, 3, 1, INT, MPI.SUM);
        w.win.fetchAndOp(a, b, INT, RANK, 3, MPI.SUM);
        w.win.flushLocal(RANK);
        w.win.compareAndSwap(a, a, b, INT, RANK, 4);
        w.win.flushAll();
      }
      least = Math.min(least, threads.getCurrentThreadAllocatedBytes() - before);
    }
    assertEquals(0, least);
    w.win.unlockAll();
    gap.free();
    w.close();
  }
}
