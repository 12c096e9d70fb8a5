import mpi.Intercomm;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Win;

/**
 * What {@link Processes} spawns. It adds the length of its argument to the first parent's window.
 */
public final class SpawnedChild {
  private SpawnedChild() {}

  public static void main(String[] args) throws MPIException {
    MPI.Init(args);
    Intercomm parents = Intercomm.getParent();
    Intracomm all = parents.merge(true);
    try (Win win = new Win(null, 0, 1, MPI.INFO_NULL, all)) {
      win.fence(0);
      win.accumulate(new int[] {args[0].length()}, 1, MPI.INT, 0, 0, 1, MPI.INT, MPI.SUM);
      win.fence(0);
    }
    all.free();
    parents.disconnect();
    MPI.Finalize();
  }
}
