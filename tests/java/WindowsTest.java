import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.util.List;
import mpi.Group;
import mpi.Info;
import mpi.MPI;
import mpi.MPIException;
import mpi.Win;
import mpi.WinMemory;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What a window tells about itself, and the memory of shared and dynamic windows. */
class WindowsTest extends Scenarios {
  @EveryFlavor
  void windowAttributes(Flavor flavor) throws MPIException {
    Window w = new Window(flavor, RANK + 3, 8);
    boolean isDynamic = flavor == Flavor.DYNAMIC;
    int[] flavors = {MPI.WIN_FLAVOR_ALLOCATE, MPI.WIN_FLAVOR_SHARED, MPI.WIN_FLAVOR_CREATE,
        MPI.WIN_FLAVOR_CREATE, MPI.WIN_FLAVOR_DYNAMIC};
    assertEquals(flavors[flavor.ordinal()], w.win.getAttr(MPI.WIN_CREATE_FLAVOR));
    assertEquals(isDynamic, w.win.getAttr(MPI.WIN_BASE).equals(0L));
    if (flavor == Flavor.CREATE || flavor == Flavor.CREATE_JVM) {
      assertEquals(MPI.getAddress(w.bytes), w.win.getAttr(MPI.WIN_BASE));
    }
    assertEquals(isDynamic ? 0 : 8 * (RANK + 3), w.win.getAttr(MPI.WIN_SIZE));
    assertEquals(isDynamic ? 1 : 8, w.win.getAttr(MPI.WIN_DISP_UNIT));
    assertEquals(MPI.WIN_UNIFIED, w.win.getAttr(MPI.WIN_MODEL));
    w.close();
  }

  @EveryFlavor
  void windowNameAndGroup(Flavor flavor) throws MPIException {
    Window w = new Window(flavor, 1, 1);
    assertEquals("", w.win.getName());
    w.win.setName("halo \u00e9\ud83d\ude00");
    assertEquals("halo \u00e9\ud83d\ude00", w.win.getName());
    Group ofWindow = w.win.getGroup();
    Group ofComm = COMM.getGroup();
    assertEquals(MPI.IDENT, Group.compare(ofWindow, ofComm));
    ofWindow.free();
    ofComm.free();
    w.close();
  }

  @EveryFlavor
  void userAttributes(Flavor flavor) throws MPIException {
    Window w = new Window(flavor, 1, 1);
    int keyval = Win.createKeyval();
    Object value = new Object();
    assertNull(w.win.getAttr(keyval));
    w.win.setAttr(keyval, "replaced");
    w.win.setAttr(keyval, value);
    assertSame(value, w.win.getAttr(keyval));
    w.win.deleteAttr(keyval);
    assertNull(w.win.getAttr(keyval));
    w.win.setAttr(keyval, 100);
    Win.freeKeyval(keyval);
    w.close();
  }

  private static String hint(Win win, String key) throws MPIException {
    Info info = win.getInfo();
    String value = info.get(key);
    info.free();
    return value;
  }

  @EveryFlavor
  void windowInfo(Flavor flavor) throws MPIException {
    Info info = new Info();
    info.set("accumulate_ops", "same_op");
    info.set("unknown_key", "ignored");
    Window w = new Window(flavor, 1, 1, info);
    assertEquals("same_op", hint(w.win, "accumulate_ops"));
    assertEquals("false", hint(w.win, "no_locks"));
    assertNull(hint(w.win, "unknown_key"));
    info.set("accumulate_ordering", "none");
    w.win.setInfo(info);
    assertEquals("none", hint(w.win, "accumulate_ordering"));
    info.free();
    w.close();
  }

  @Test
  void sharedQuery() throws MPIException {
    Window w = new Window(Flavor.SHARED, RANK + 1, 4);
    WinMemory theirs = w.win.sharedQuery(NEXT);
    assertEquals(4 * (NEXT + 1), theirs.getSize());
    assertEquals(4, theirs.getDispUnit());
    w.win.lockAll(MPI.MODE_NOCHECK);
    theirs.getBuffer().putInt(4 * NEXT, 50 + RANK);
    w.settle();
    assertEquals(50 + PREVIOUS, w.ints.get(RANK));
    assertEquals(49 + RANKS, w.win.sharedQuery(MPI.PROC_NULL).getBuffer().getInt(0));
    w.win.unlockAll();
    w.close();
  }

  @Test
  void dynamicRegions() throws MPIException {
    int regions = 100;
    int count = 30;
    IntBuffer all = MPI.newIntBuffer(regions * count);
    Win win = new Win(MPI.INFO_NULL, COMM);
    for (int i = 0; i < regions; i++) {
      win.attach(MPI.slice(all, i * count), count);
    }
    long[] address = {MPI.getAddress(all)};
    COMM.sendRecvReplace(address, 1, MPI.LONG, PREVIOUS, 0, NEXT, 0);
    for (int step = 1; step <= 2; step++) {
      win.fence(0);
      for (int i = 0; i < regions; i += step) {
        long last = address[0] + 4 * ((i + 1) * count - 1);
        win.accumulate(ints(RANK + 1), 1, INT, NEXT, last, 1, INT, MPI.SUM);
      }
      win.fence(0);
      for (int i = 2 - step; i < regions; i += 2) {
        win.detach(MPI.slice(all, i * count));
      }
    }
    win.free();
    for (int i = 0; i < regions; i++) {
      assertEquals((2 - i % 2) * (PREVIOUS + 1), all.get((i + 1) * count - 1));
    }
  }

  @Test
  void constructorsCountElements() throws MPIException {
    LongBuffer sample = MPI.newLongBuffer(0);
    try (Win created = new Win(MPI.newLongBuffer(6), 6, 2, MPI.INFO_NULL, COMM);
         Win allocated = new Win(6, 2, MPI.INFO_NULL, COMM, sample, Win.FLAVOR_PRIVATE)) {
      for (Win win : List.of(created, allocated)) {
        win.fence(0);
        win.put(ints(RANK + 1), 1, INT, NEXT, 2, 1, INT);
        win.fence(0);
        assertEquals(48, win.getBuffer().capacity());
        assertEquals(PREVIOUS + 1, win.getBuffer().getInt(32));
      }
    }
  }

  /** Only two of its pages are touched. */
  @Test
  @Tag(PROMISE)
  void windowOverTwoGiB() throws MPIException {
    long size = (3L << 30) + 8;
    Win win = Win.allocate(RANK == 0 ? size : 0, 1, MPI.INFO_NULL, COMM);
    win.fence(0);
    if (NEXT == 0) {
      win.put(ints(77), 1, INT, 0, size - 4, 1, INT);
    }
    win.fence(0);
    if (RANK == 0) {
      assertEquals(size, win.getAttr(MPI.WIN_SIZE));
      assertEquals(77, win.getMemory().getBuffer(size - 4, 4).getInt(0));
      assertFails(MPI.ERR_VALUE_TOO_LARGE, win::getBuffer);
      assertFails(MPI.ERR_RMA_RANGE, () -> win.getMemory().getBuffer(size - 4, 5));
    }
    win.free();
  }

  @Test
  @Tag(PROMISE)
  void buffersTakeTheMappedRoute() throws MPIException {
    assumeTrue(IS_ONE_HOST);
    LongBuffer early = Launch.MADE_BEFORE_INIT;
    for (LongBuffer buffer : List.of(early, MPI.newLongBuffer(1), MPI.newLongBuffer(10_000),
             MPI.newLongBuffer(1_000_000))) {
      Win win = new Win(buffer, buffer.capacity(), 1, MPI.INFO_NULL, COMM);
      win.fence(0);
      win.put(MPI.newLongBuffer(1).put(0, 7), 1, MPI.LONG, NEXT, 0, 1, MPI.LONG);
      win.fence(0);
      assertTrue(buffer == early || hint(win, "transom_route").equals("mapped"));
      win.free();
      assertEquals(7, buffer.get(0));
    }
    assertEquals(42, early.get(1));
  }
}
