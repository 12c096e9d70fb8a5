import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import mpi.Info;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Win;

/** Rank 0 uses a direct buffer that rank 1's JVM allocated. Rank 1 prints its route. */
public final class Pair {
  private Pair() {}

  public static void main(String[] args) throws MPIException {
    MPI.Init(args);
    Intracomm world = MPI.COMM_WORLD;
    LongBuffer memory =
        ByteBuffer.allocateDirect(16384).order(ByteOrder.nativeOrder()).asLongBuffer();
    LongBuffer one = MPI.newLongBuffer(1).put(0, 1);
    Win win = new Win(memory, memory.capacity(), 1, MPI.INFO_NULL, world);
    boolean[] isAdopted = {false};
    long updates = 0;
    for (; updates < 20_000 && !isAdopted[0]; updates += 100) {
      for (int i = 0; i < 100 && world.getRank() == 0; i++) {
        win.lock(MPI.LOCK_EXCLUSIVE, 1, 0);
        win.accumulate(one, 1, MPI.LONG, 1, 1000, 1, MPI.LONG, MPI.SUM);
        win.unlock(1);
      }
      world.barrier();
      isAdopted[0] = !hint(win, "transom_route").equals("messaged");
      world.bcast(isAdopted, 1, MPI.BOOLEAN, 1);
    }
    if (world.getRank() == 1) {
      if (memory.get(1000) != updates) {
        throw new IllegalStateException(memory.get(1000) + " of " + updates + " updates arrived");
      }
      System.out.println(hint(win, "transom_route") + ": " + hint(win, "transom_route_reason"));
    }
    win.free();
    MPI.Finalize();
  }

  private static String hint(Win win, String key) throws MPIException {
    Info info = win.getInfo();
    String value = info.get(key);
    info.free();
    return value;
  }
}
