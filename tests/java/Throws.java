import java.nio.IntBuffer;
import mpi.File;
import mpi.MPI;
import mpi.MPIException;
import mpi.Win;

/** Jobs of two ranks in which an exception leaves a try statement. exceptions.sh runs them. */
public final class Throws {
  private static final IntBuffer BASE = MPI.newIntBuffer(1);
  private static final IntBuffer SEVEN = MPI.newIntBuffer(1).put(0, 7);

  private Throws() {}

  private record Table(Win win) implements AutoCloseable {
    @Override
    public void close() throws MPIException {
      win.free();
    }
  }

  private static Win open() throws MPIException {
    return new Win(BASE, 1, 1, MPI.INFO_NULL, MPI.COMM_WORLD);
  }

  private static void failOnRankOne() throws MPIException {
    if (MPI.COMM_WORLD.getRank() == 1) {
      throw new IllegalStateException("the program's bug");
    }
  }

  private static void inAnEpoch() throws MPIException {
    try (Table table = new Table(open())) {
      table.win().lockAll(0);
      failOnRankOne();
      MPI.COMM_WORLD.barrier();
    }
  }

  private static void inFinally() throws MPIException {
    Win win = open();
    try {
      failOnRankOne();
      MPI.COMM_WORLD.barrier();
    } finally {
      win.free();
      MPI.Finalize();
    }
  }

  /** Rank 0 cannot close before rank 1 has caught its exception. */
  private static void caught() throws MPIException {
    try (Win win = open()) {
      win.fence(0);
      failOnRankOne();
      MPI.COMM_WORLD.barrier();
    } catch (IllegalStateException expected) {
      MPI.COMM_WORLD.barrier();
    }
  }

  /** With no exception, closing waits however long the other rank takes. */
  private static void slowPeer() throws MPIException, InterruptedException {
    try (Win win = open()) {
      if (MPI.COMM_WORLD.getRank() == 0) {
        Thread.sleep(2500);
        win.lock(MPI.LOCK_SHARED, 1, 0);
        win.put(SEVEN, 1, MPI.INT, 1, 0, 1, MPI.INT);
        win.unlock(1);
      }
    }
    if (BASE.get(0) != 7 * MPI.COMM_WORLD.getRank()) {
      throw new AssertionError("close returned early");
    }
  }

  /** Closing fails, since the file that it should delete is gone. */
  private static void failedClose() throws MPIException {
    String path = System.getProperty("java.io.tmpdir") + "/closed" + ProcessHandle.current().pid();
    int mode = MPI.MODE_CREATE | MPI.MODE_WRONLY | MPI.MODE_DELETE_ON_CLOSE;
    try (File file = new File(MPI.COMM_SELF, path, mode)) {
      file.getSize();
      File.delete(path);
      throw new IllegalStateException("the program's bug");
    } catch (IllegalStateException expected) {
      MPI.Finalize();
    }
  }

  private static void survive() throws MPIException, InterruptedException {
    try {
      caught();
      slowPeer();
      failOnRankOne();
    } finally {
      MPI.Finalize();
    }
  }

  public static void main(String[] args) throws MPIException, InterruptedException {
    MPI.Init(args);
    if (args[0].equals("epoch")) {
      inAnEpoch();
    } else if (args[0].equals("finally")) {
      inFinally();
    } else if (args[0].equals("close")) {
      failedClose();
    } else {
      try {
        survive();
      } catch (IllegalStateException expected) {
        System.out.println("survived");
      }
    }
  }
}
