import java.io.IOException;
import java.nio.LongBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import mpi.Datatype;
import mpi.File;
import mpi.Intracomm;
import mpi.MPI;
import mpi.MPIException;
import mpi.Win;

/**
 * Counts the last two digits of squares, in bins that are dealt out to the ranks. Each run saves
 * its window, and the next goes on from that file on any number of ranks.
 *
 * <pre>
 * mpijavac Checkpoint.java
 * mpiexec -n 3 java Checkpoint counts.dat
 * mpiexec -n 2 java Checkpoint counts.dat
 * </pre>
 */
public final class Checkpoint {
  private static final int BINS = 100;
  private static final int NUMBERS_PER_RUN = 1000;

  private final Intracomm world = MPI.COMM_WORLD;
  private final int rank = world.getRank();
  private final int ranks = world.getSize();
  private final int ownBins = (BINS - rank + ranks - 1) / ranks;
  private final LongBuffer bins = MPI.newLongBuffer(ownBins);

  private Checkpoint() throws MPIException {}

  public static void main(String[] args) throws MPIException, IOException {
    if (args.length != 1) {
      System.err.println("usage: mpiexec -n RANKS java Checkpoint FILE");
      System.exit(2);
    }
    MPI.Init(args);
    new Checkpoint().run(args[0]);
    MPI.Finalize();
  }

  private void run(String path) throws MPIException, IOException {
    restore(path);
    long first = total();
    long[] one = {1};
    try (Win win = new Win(bins, ownBins, 1, MPI.INFO_NULL, world)) {
      win.fence(0);
      for (long number = first + rank; number < first + NUMBERS_PER_RUN; number += ranks) {
        int bin = (int) (number % BINS * (number % BINS) % BINS);
        win.accumulate(one, 1, MPI.LONG, bin % ranks, bin / ranks, 1, MPI.LONG, MPI.SUM);
      }
      win.fence(0);
      save(path);
    }
    long last = total();
    if (rank == 0) {
      System.out.printf("%d of the first %d squares end in 00%n", bins.get(0), last);
    }
  }

  private long total() throws MPIException {
    long[] sum = {0};
    for (int i = 0; i < ownBins; i++) {
      sum[0] += bins.get(i);
    }
    world.allReduce(sum, 1, MPI.LONG, MPI.SUM);
    return sum[0];
  }

  /** The file has the bins in order, whoever wrote them. */
  private void viewOwnBins(File file) throws MPIException {
    Datatype dealt = Datatype.createResized(MPI.LONG, 0, Long.BYTES * ranks);
    dealt.commit();
    file.setView(Long.BYTES * rank, MPI.LONG, dealt, "native");
    dealt.free();
  }

  /** Only a missing file means a fresh start. */
  private void restore(String path) throws MPIException, IOException {
    try (File file = new File(world, path, MPI.MODE_RDONLY)) {
      if (file.getSize() != Long.BYTES * BINS) {
        throw new IOException(path + " is not a checkpoint of this program");
      }
      viewOwnBins(file);
      file.readAll(bins, ownBins, MPI.LONG);
    } catch (MPIException failure) {
      if (failure.getErrorClass() != MPI.ERR_NO_SUCH_FILE) {
        throw failure;
      }
    }
  }

  /** The new file replaces the old one only once it is whole. */
  private void save(String path) throws MPIException, IOException {
    try (File file = new File(world, path + ".new", MPI.MODE_CREATE | MPI.MODE_WRONLY)) {
      viewOwnBins(file);
      file.writeAll(bins, ownBins, MPI.LONG);
    }
    if (rank == 0) {
      Files.move(Path.of(path + ".new"), Path.of(path), StandardCopyOption.ATOMIC_MOVE);
    }
  }
}
