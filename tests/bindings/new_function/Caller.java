import mpi.MPI;
import mpi.MPIException;

public class Caller {
  public static void main(String[] arguments) throws MPIException {
    short[] items = new short[3];
    String refusal = "";
    MPI.Init(arguments);
    MPI.COMM_WORLD.fill(items, 2, MPI.SHORT, 1);
    try {
      MPI.COMM_WORLD.fill(items, 4, MPI.SHORT, 7);
    } catch (MPIException failure) {
      refusal = failure.getMessage();
    }
    System.out.println(items[0] + " " + items[1] + " " + items[2] + "\n" + refusal);
    MPI.Finalize();
  }
}
