import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.IntBuffer;
import java.util.stream.IntStream;
import mpi.Comm;
import mpi.Group;
import mpi.LockEpoch;
import mpi.MPI;
import mpi.Win;
import org.junit.jupiter.api.Test;

/** One-sided calls from several threads of a rank at once. */
class ThreadsTest extends Scenarios {
  private static final int CROWD = 8;
  private static final int ROUNDS = 20;

  /** Odd threads use arrays, whose results another thread's flush may copy back. */
  @EveryFlavor
  void threadsFetchAndFlush(Flavor flavor) throws Exception {
    Window w = new Window(flavor, 4096, 4);
    w.win.lockAll(0);
    runThreads(CROWD, thread -> {
      int target = thread / 2 % RANKS;
      for (int round = 0, last = -1; round < ROUNDS; round++) {
        IntBuffer ticket = thread % 2 == 0 ? ints(-1) : IntBuffer.wrap(new int[] {-1});
        w.win.fetchAndOp(ints(1), ticket, INT, target, w.at(target, 2048), MPI.SUM);
        w.win.flush(target);
        assertTrue(ticket.get(0) > last);
        last = ticket.get(0);
      }
    });
    w.settle();
    long threads = IntStream.range(0, CROWD).filter(thread -> thread / 2 % RANKS == RANK).count();
    assertEquals(threads * ROUNDS * RANKS, w.ints.get(2048));
    w.win.unlockAll();
    w.close();
  }

  @EveryFlavor
  void threadsLockDifferentTargets(Flavor flavor) throws Exception {
    Window w = new Window(flavor, 1, 4);
    runThreads(RANKS, target -> {
      IntBuffer value = ints(0);
      for (int round = 0; round < ROUNDS; round++) {
        try (LockEpoch epoch = w.win.lockEpoch(MPI.LOCK_EXCLUSIVE, target, 0)) {
          w.get(value, target, 0);
          epoch.flush();
          w.put(value.put(0, value.get(0) + 1), target, 0);
        }
      }
    });
    COMM.barrier();
    assertEquals(ROUNDS * RANKS, w.ints.get(0));
    w.close();
  }

  /** Threads 0 and 1 expose a window each, and thread 2 accesses both in turn. */
  @EveryFlavor
  void aWaitBlocksOnlyItsThread(Flavor flavor) throws Exception {
    Window[] windows = {new Window(flavor, 1, 4), new Window(flavor, 1, 4)};
    runThreads(3, thread -> {
      Group group = groupOf(thread < 2 ? PREVIOUS : NEXT);
      for (int round = 1; round <= ROUNDS / 2; round++) {
        if (thread < 2) {
          windows[thread].win.post(group, 0);
          windows[thread].win.waitFor();
          assertEquals(round, windows[thread].ints.get(0));
        }
        for (int i = 0; i < 2 && thread == 2; i++) {
          Window w = windows[(round + i) % 2];
          w.win.start(group, 0);
          w.put(ints(round), NEXT, 0);
          w.win.complete();
        }
      }
      group.free();
    });
    windows[0].close();
    windows[1].close();
  }

  @Test
  void threadsCreateWindows() throws Exception {
    Comm[] comms = {COMM.dup(), COMM.dup(), COMM.dup()};
    runThreads(comms.length, thread -> {
      for (int round = 0; round < 6; round++) {
        int value = 100 * thread + round;
        try (Win win = round % 2 == 0
                ? new Win(MPI.newIntBuffer(3000), 3000, 1, MPI.INFO_NULL, comms[thread])
                : Win.allocate(12000, 4, MPI.INFO_NULL, comms[thread])) {
          win.fence(0);
          win.put(ints(value), 1, INT, NEXT, 1500, 1, INT);
          win.fence(0);
          assertEquals(value, win.getBuffer().getInt(6000));
        }
      }
      comms[thread].free();
    });
  }
}
