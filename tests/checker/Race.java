import java.nio.LongBuffer;
import mpi.MPI;
import mpi.MPIException;
import mpi.Win;

/** One rank puts to a place while the other gets from it. */
public final class Race {
  public static void main(String[] args) throws MPIException {
    MPI.Init(args);
    LongBuffer value = MPI.newLongBuffer(1);
    Win win = new Win(MPI.newLongBuffer(1), 1, 1, MPI.INFO_NULL, MPI.COMM_WORLD);
    win.fence(0);
    if (MPI.COMM_WORLD.getRank() == 0) {
      win.put(value, 1, MPI.LONG, 1, 0, 1, MPI.LONG); // first
    } else {
      win.get(value, 1, MPI.LONG, 1, 0, 1, MPI.LONG); // second
    }
    win.fence(0);
    win.free();
    MPI.Finalize();
  }
}
